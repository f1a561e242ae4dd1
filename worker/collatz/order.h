#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "common/collatz/census_rules.h"
#include "common/collatz/plan.h"
#include "common/collatz/rules.h"
#include "common/collatz/sample.h"

namespace hailstone::collatz {

// A valid plan, with the rules that the kernels are to apply.
class Order {
 public:
  Order(const Plan& given, uint32_t witness_steps);
  // With other tables than the plan's own.
  Order(Plan given, uint32_t witness_steps, RuleTables given_tables);

  void SetWitnessSteps(uint32_t steps);

  // The kernels apply the rules up to this step, and run what is alive then down to 1.
  uint32_t last_step() const { return last_step_; }
  bool has_ceiling() const { return HasCeiling(plan.engine); }
  // The device reports the counted starts that these leave, and the host makes the rest.
  uint32_t DeviceHalvings() const;

  Plan plan;
  RuleTables tables;
  std::shared_ptr<const RuleSet> rules;
  uint32_t halvings = plan.lists_witnesses ? 0 : kNoSample;

 private:
  uint32_t last_step_ = 0;
};

}  // namespace hailstone::collatz
