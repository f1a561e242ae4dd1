#include "server/collatz/witnesses.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

#include "absl/strings/str_cat.h"
#include "common/checksum.h"
#include "common/collatz/delay.h"

namespace hailstone::collatz {
namespace {

constexpr double kMostWitnessesPerPath = 10;
constexpr double kLeastDistinctShare = 0.8;

uint32_t HalvingsAt(const FrozenPlan& frozen, uint32_t steps) {
  return steps - std::min(steps, frozen.rules->LastStep());
}

double ShareKept(const FrozenPlan& frozen, uint32_t steps) {
  return std::exp2(-static_cast<double>(HalvingsAt(frozen, steps)));
}

// The leading zero bits of the SHA-256 of "N,SHORTCUT_DELAY".
uint32_t HalvingsSurvived(const FrozenPlan& frozen, Uint128 n) {
  const std::optional<Delays> delays = DelaysOf(n, frozen.plan.step_budget);
  if (!delays) return 0;
  const std::string hash = Checksum(absl::StrCat(ToDecimal(n), ",", delays->shortcut));
  return std::countl_zero<uint64_t>(std::stoull(hash, nullptr, 16));
}

}  // namespace

bool IsWitness(const FrozenPlan& frozen, Uint128 n, uint32_t steps) {
  const uint32_t halvings = HalvingsAt(frozen, steps);
  return frozen.rules->IsAlive(n, steps - halvings) &&
         (halvings == 0 || HalvingsSurvived(frozen, n) >= halvings);
}

double WitnessShare(const FrozenPlan& frozen, uint32_t steps) {
  return frozen.rules->AliveShare(steps - HalvingsAt(frozen, steps)) * ShareKept(frozen, steps);
}

double DistinctWitnessShare(const FrozenPlan& frozen, uint32_t steps) {
  return frozen.distinct_path_shares[steps - HalvingsAt(frozen, steps)] * ShareKept(frozen, steps);
}

uint32_t ChooseWitnessSteps(const FrozenPlan& frozen, double numbers, double wanted) {
  const auto step_for = [&](double most) {
    uint32_t steps = frozen.rules->WitnessSteps(numbers, most);
    while (numbers * WitnessShare(frozen, steps) > most &&
           HalvingsAt(frozen, steps) < kMostHalvings) {
      ++steps;
    }
    return steps;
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
