// Delays by plain arithmetic: the check on everything that a device or a worker claims.
#pragma once

#include <cstdint>
#include <optional>

#include "common/collatz/plan.h"

namespace hailstone::collatz {

struct Delays {
  uint32_t standard = 0;
  uint32_t shortcut = 0;

  uint32_t In(Steps steps) const { return steps == Steps::kStandard ? standard : shortcut; }
  bool operator==(const Delays&) const = default;
};

// Nothing if n is not at 1 after `step_budget` shortcut steps.
std::optional<Delays> DelaysOf(Uint128 n, uint32_t step_budget);

}  // namespace hailstone::collatz
