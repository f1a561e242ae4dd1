// The path of a number of any size, followed to 1 by plain arithmetic.
#pragma once

#include <gmpxx.h>

#include <cstdint>

namespace hailstone::collatz {

struct Trajectory {
  uint64_t delay = 0;
  uint64_t shortcut_delay = 0;
  mpz_class peak;  // Of the standard path, which visits each 3n+1.
};

// `n` must be positive. The time grows with the square of its length.
Trajectory FollowTrajectory(mpz_class n);

}  // namespace hailstone::collatz
