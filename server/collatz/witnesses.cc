#include "server/collatz/witnesses.h"

#include <algorithm>
#include <cmath>

#include "common/collatz/delay.h"
#include "common/collatz/sieves.h"

namespace hailstone::collatz {
namespace {

constexpr double kMostWitnessesPerPath = 10;
constexpr double kLeastDistinctShare = 0.8;
// Of the residues, about the least that the deltaN rule keeps.
constexpr double kLeastKeptShare = 0.25;

double ShareKept(const FrozenPlan& frozen, uint32_t steps) {
  return std::exp2(-static_cast<double>(HalvingsAt(frozen, steps)));
}

}  // namespace

uint32_t HalvingsAt(const FrozenPlan& frozen, uint32_t steps) {
  return steps - std::min(steps, frozen.rules->LastStep());
}

bool IsWitness(const FrozenPlan& frozen, Uint128 n, uint32_t steps) {
  const uint32_t halvings = HalvingsAt(frozen, steps);
  return IsCounted(frozen.plan, *frozen.rules, n, steps - halvings) &&
         (halvings == 0 || IsSampled(n, DelaysOf(n, frozen.plan.step_budget), halvings));
}

double WitnessShare(const FrozenPlan& frozen, uint32_t steps) {
  return frozen.rules->AliveShare(steps - HalvingsAt(frozen, steps)) * ShareKept(frozen, steps);
}

double DistinctWitnessShare(const FrozenPlan& frozen, uint32_t steps) {
  return frozen.distinct_path_shares[steps - HalvingsAt(frozen, steps)] * ShareKept(frozen, steps);
}

uint32_t ChooseWitnessSteps(const FrozenPlan& frozen, double numbers, double wanted) {
  if (frozen.plan.engine == Engine::kExhaustive && frozen.plan.delta_n > 0)
    numbers *= kLeastKeptShare;
  const auto step_for = [&](double most) {
    const uint32_t steps = frozen.rules->WitnessSteps(numbers, most);
    return steps + HalvingsFor(numbers * frozen.rules->AliveShare(steps), most);
  };
  const uint32_t earliest = step_for(kMostWitnessesPerPath * wanted);
  uint32_t steps = step_for(wanted);
  while (steps > earliest &&
         numbers * DistinctWitnessShare(frozen, steps) < kLeastDistinctShare * wanted) {
    --steps;
  }
  return steps;
}

}  // namespace hailstone::collatz
