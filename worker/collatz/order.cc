#include "worker/collatz/order.h"

#include <algorithm>
#include <utility>

namespace hailstone::collatz {

Order::Order(const Plan& given, uint32_t witness_steps)
    : Order(given, witness_steps, TablesOf(given)) {}

Order::Order(Plan given, uint32_t witness_steps, RuleTables given_tables)
    : plan(std::move(given)), tables(std::move(given_tables)) {
  if (has_ceiling()) {
    rules = std::make_shared<CensusRules>(tables, plan.mod9);
  } else {
    rules = std::make_shared<Rules>(tables.need, plan.mod9, tables.merges);
  }
  SetWitnessSteps(witness_steps);
}

void Order::SetWitnessSteps(uint32_t steps) { last_step_ = std::min(steps, rules->LastStep()); }

// The device knows no peaks or glides, so for those the host picks the hits from all that is alive.
// It also recomputes all of that wherever it is too rare to cost anything.
uint32_t Order::DeviceHalvings() const {
  constexpr double kMostRecomputedShare = 1e-12;
  const bool is_rare =
      halvings != kNoSample && rules->AliveShare(last_step_) <= kMostRecomputedShare;
  return IsDescent(plan.engine) || is_rare ? 0 : halvings;
}

}  // namespace hailstone::collatz
