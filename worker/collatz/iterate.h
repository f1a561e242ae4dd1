// A few steps of T by plain arithmetic, for checking a device's tables and sieves.
#pragma once

#include <cstdint>

#include "common/uint128.h"

namespace hailstone::collatz {

struct Iterate {
  Uint128 value;
  uint32_t odd_steps;

  bool operator==(const Iterate&) const = default;
};

// T^steps(n), which must fit.
inline Iterate AfterSteps(Uint128 n, uint32_t steps) {
  uint32_t odd_steps = 0;
  for (uint32_t s = 0; s < steps; ++s) {
    const auto odd = static_cast<uint32_t>(n & 1);
    n = (n >> 1) + ((n + 1) & -Uint128{odd});
    odd_steps += odd;
  }
  return {n, odd_steps};
}

// Modulo 2^64.
constexpr uint64_t PowerOfThree(uint32_t exponent) {
  uint64_t power = 1;
  while (exponent-- > 0) power *= 3;
  return power;
}

}  // namespace hailstone::collatz
