#include "common/collatz/delay.h"

#include "common/collatz/walk.h"

namespace hailstone::collatz {

std::optional<Delays> DelaysOf(Uint128 n, uint32_t step_budget) {
  Delays delays;
  if (n == 1) return delays;
  bool arrived = false;
  Walk(n, [&](bool odd, bool reached_one) {
    delays.standard += odd ? 2 : 1;
    ++delays.shortcut;
    arrived = reached_one;
    return !arrived && delays.shortcut < step_budget;
  });
  if (!arrived || delays.shortcut > step_budget) return std::nullopt;
  return delays;
}

}  // namespace hailstone::collatz
