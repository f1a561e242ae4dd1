#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "common/collatz/plan.h"
#include "common/collatz/rules.h"

namespace hailstone::collatz {

// A valid plan, with the bound that the kernels are to apply.
struct Order {
  Order(const Plan& plan, uint32_t witness_steps) : Order(plan, witness_steps, NeedTable(plan)) {}
  Order(Plan given, uint32_t witness_steps, std::vector<uint32_t> table)
      : plan(std::move(given)), need(std::move(table)), rules(need, plan.mod9) {
    need.resize(std::min(witness_steps, rules.LastStep()) + 1);
  }

  // The kernels apply the rules up to this step, and run what is alive then down to 1.
  uint32_t last_step() const { return static_cast<uint32_t>(need.size() - 1); }

  Plan plan;
  std::vector<uint32_t> need;
  Rules rules;
};

}  // namespace hailstone::collatz
