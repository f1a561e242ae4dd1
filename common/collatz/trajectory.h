// The path of a number of any size, followed to 1 by plain arithmetic.
#pragma once

#include <gmpxx.h>

#include <cstdint>

namespace hailstone::collatz {

struct Trajectory {
  uint64_t delay = 0;
  uint64_t shortcut_delay = 0;
  // The steps before it first falls below its start. 0 for 1, which never does.
  uint64_t glide = 0;
  uint64_t shortcut_glide = 0;
  mpz_class peak;  // Of the standard path, which visits each 3n+1.

  uint64_t odd_steps() const { return delay - shortcut_delay; }
};

// `start` must be positive. The time grows with the square of its length.
Trajectory FollowTrajectory(const mpz_class& start);

}  // namespace hailstone::collatz
