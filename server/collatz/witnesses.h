// Which starts a lease's step makes witnesses. Up to the rules' last step, they are those that are
// alive. Where even that leaves too many, each further step halves them (common/collatz/sample.h).
// So the witnesses of a later step are always among those of an earlier one.
#pragma once

#include <cstdint>

#include "common/collatz/sample.h"
#include "server/collatz/frozen_plan.h"

namespace hailstone::collatz {

uint32_t HalvingsAt(const FrozenPlan& frozen, uint32_t steps);

bool IsWitness(const FrozenPlan& frozen, Uint128 n, uint32_t steps);

// The expected share of all numbers that are witnesses, and the same with merged paths as one. They
// leave the exhaustive engine's deltaN rule out of account.
double WitnessShare(const FrozenPlan& frozen, uint32_t steps);
double DistinctWitnessShare(const FrozenPlan& frozen, uint32_t steps);

// The step that gives a lease of so many numbers about `wanted` witnesses. Where their paths merge,
// it is an earlier one, which gives up to ten times as many so that nearly as many are distinct.
uint32_t ChooseWitnessSteps(const FrozenPlan& frozen, double numbers, double wanted);

}  // namespace hailstone::collatz
