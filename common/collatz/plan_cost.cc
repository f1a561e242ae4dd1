#include "common/collatz/plan_cost.h"

#include <algorithm>
#include <cmath>

#include "common/collatz/rule_set.h"

namespace hailstone::collatz {

// Each pass of the join costs so much for each start that is alive when it begins.
double YardstickRate(const Plan& plan) {
  constexpr double kExhaustiveRate = 2.4e11;
  if (plan.engine == Engine::kExhaustive) return kExhaustiveRate / (plan.mod9 ? 1 : 5);
  const auto rules = RulesOf(plan);
  const uint32_t k = plan.geometry.k;
  const double live_starts = rules->AliveShare(k) * static_cast<double>(plan.hi - plan.lo);
  const auto paired =
      static_cast<uint32_t>(k + std::max(std::log2(std::max(live_starts, 1.0)) - 11, 0.0));
  const uint32_t sifted = paired + 39;
  const uint32_t followed = paired + 91;
  // The passes take more starts for flyers than the rules do.
  const double flagged =
      plan.engine == Engine::kCensus ? 0.84 * std::pow(3, 8.0 - plan.ceiling_height) : 0;
  double picoseconds =
      (2.87 + flagged) * rules->AliveShare(paired) + 9.09 * rules->AliveShare(sifted);
  for (uint32_t s = followed; s < rules->LastStep(); ++s)
    picoseconds += 0.204 * rules->AliveShare(s);
  // What outlives the rules is run down to 1.
  picoseconds += 1.77e5 * rules->AliveShare(rules->LastStep());
  return 1e12 / std::max(picoseconds, 1e-5);
}

}  // namespace hailstone::collatz
