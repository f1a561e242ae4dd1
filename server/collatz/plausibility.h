// What a run of tasks must come to, worked out without doing them. An honest device is never found
// at fault here: a verdict is exact, or its chance is below 10^-11.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/collatz/frozen_plan.h"
#include "server/core/planner.h"

namespace hailstone::collatz {

// What a lease gave for its counted starts. Its plan may ask for only one of the two numbers.
struct CountedStarts {
  TaskRange tasks;
  uint32_t witness_steps = 0;
  uint64_t count = 0;
  uint64_t witnesses = 0;
};

// As the ledger has them: the witnesses of some of the lease's tasks, and the count of all.
CountedStarts CountedIn(const Ledger& ledger, const FrozenPlan& frozen, const LeaseRow& lease,
                        TaskRange tasks);

// Says why the tasks cannot have that many counted starts, if they cannot.
std::optional<std::string> FindImpossibleCount(const FrozenPlan& frozen,
                                               const CountedStarts& counted);

// The count and the least that it should be on average, both scaled so that their difference is
// no more scattered than that of a Poisson count. Zeros where it is no evidence.
CountEvidence WeighCount(const FrozenPlan& frozen, const CountedStarts& counted);

// The same for the witnesses that so many halvings leave of `count` numbers.
CountEvidence WeighSample(uint64_t count, uint32_t halvings, uint64_t witnesses);

// The verdict on one lease's.
bool IsImpossible(const CountEvidence& evidence);

// The same verdict on the sum of many leases, which shows a shortfall too small to show in one.
bool IsImpossibleTotal(const CountEvidence& total);

// Up to `wanted` starts of the tasks, drawn evenly and independently.
std::vector<Uint128> SampleStarts(const Plan& plan, TaskRange tasks, int wanted, uint64_t seed);

}  // namespace hailstone::collatz
