#include "common/collatz/trajectory.h"

namespace hailstone::collatz {

Trajectory FollowTrajectory(mpz_class n) {
  Trajectory trajectory{.peak = n};
  while (true) {
    const mp_bitcnt_t halvings = mpz_scan1(n.get_mpz_t(), 0);
    n >>= halvings;
    trajectory.delay += halvings;
    trajectory.shortcut_delay += halvings;
    if (n == 1) return trajectory;
    n *= 3;
    n += 1;
    ++trajectory.delay;
    if (n > trajectory.peak) trajectory.peak = n;
  }
}

}  // namespace hailstone::collatz
