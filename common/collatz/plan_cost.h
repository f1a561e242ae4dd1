// How long work takes on an H100, the yardstick for plans and for devices. It is a fit to the rates
// of 82 blocks from 2^44 to 2^80, most of which it gives to within a tenth. It decides no answer.
#pragma once

#include "common/collatz/plan.h"

namespace hailstone::collatz {

inline constexpr double kYardstickForksPerSecond = 4.5e10;

// For a complete plan. It takes some milliseconds.
double YardstickRate(const Plan& plan);

inline double YardstickSeconds(const Plan& plan) {
  return static_cast<double>(plan.hi - plan.lo) / YardstickRate(plan);
}

}  // namespace hailstone::collatz
