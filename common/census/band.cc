#include "common/census/band.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "common/collatz/iterate.h"

namespace hailstone::collatz {
namespace {

constexpr float kNoDescent = std::numeric_limits<float>::infinity();

// By square roots, which every machine rounds alike.
double PowerOfTwo(int64_t ticks) {
  double power = 1;
  double root = 2;
  for (int64_t bit = kTicksPerBit / 2; bit > 0; bit /= 2) {
    root = std::sqrt(root);
    if ((ticks & bit) != 0) power *= root;
  }
  return std::ldexp(power, static_cast<int>(ticks / kTicksPerBit));
}

// Going back adds to the delay, which widens the band. A descent is credited with this factor for
// each step of delay, and Level::horizon makes up for whatever the curve does beyond that.
double CreditPerStep(Steps steps) {
  return 1 / PowerOfTwo(kTicksPerBit / (steps == Steps::kStandard ? 38 : 24));
}

// By how many steps back are allowed: the least factor by which they can shrink a value.
using Descents = std::array<float, kFlyerSteps + 1>;

// For each remainder by Band::kModulus, over one step or more. An odd step back costs a digit of
// the remainder, and once none is left, every step is taken to be odd. A multiple of 3 has only its
// doubles before it, so it counts as `dead_end` times its size.
std::vector<Descents> DescentsByResidue(float halving, float odd_step, float dead_end) {
  // These two count the value itself.
  std::vector<Descents> coarser = {{1}};
  for (uint32_t steps = 1; steps <= kFlyerSteps; ++steps) {
    coarser[0][steps] = odd_step * coarser[0][steps - 1];
  }
  for (uint32_t modulus = 3;; modulus *= 3) {
    std::vector<Descents> finer(modulus);
    std::vector<Descents> beyond(modulus);
    for (uint32_t steps = 0; steps <= kFlyerSteps; ++steps) {
      for (uint32_t residue = 0; residue < modulus; ++residue) {
        float least = kNoDescent;
        if (steps > 0) least = halving * finer[2 * residue % modulus][steps - 1];
        if (steps > 0 && residue % 3 == 2) {
          const uint32_t before = (2 * residue - 1) / 3 % (modulus / 3);
          least = std::min(least, odd_step * coarser[before][steps - 1]);
        }
        beyond[residue][steps] = least;
        finer[residue][steps] = std::min(least, residue % 3 == 0 ? dead_end : 1);
      }
    }
    if (modulus == Band::kModulus) return beyond;
    coarser = std::move(finer);
  }
}

}  // namespace

Band::Band(const Census& census)
    : census_(census),
      last_delay_(census.curve.knots.back().delay + 1),
      levels_(last_delay_ + 4),
      descents_(size_t{kModulus / 3} * kGaps) {
  const Curve& curve = census.curve;
  const uint32_t height = census.ceiling_height;
  // Of a start below the reach at which the curve is under this delay, times 2^(ticks).
  const auto size_below = [&](uint32_t delay, int64_t ticks) {
    if (delay <= curve.knots.front().delay) return 0.0;
    ticks += std::min(curve.FirstTickAt(delay), LogAbove(census.reach));
    return PowerOfTwo(ticks) * (1 + 2 * kMargin);
  };
  const auto dead_end = static_cast<double>(PowerOfThree(height));
  // The greater of the band's bound, and that of a dead end which doubling makes a long runner.
  std::vector<double> useful(levels_.size());
  double doubled = 0;
  for (auto delay = static_cast<uint32_t>(levels_.size()); delay-- > 0;) {
    Level& level = levels_[delay];
    level.band =
        size_below(delay + (odd_step_delay() - 1) * height, height * curve.TriplingTicks());
    level.runner = size_below(delay, 0);
    level.edge = static_cast<float>(level.band * kFloatMargin);
    doubled = std::max(level.runner, doubled / 2);
    useful[delay] = std::max(level.band, dead_end * doubled);
  }

  const double credit = CreditPerStep(census.steps);
  for (uint32_t delay = 0; delay < levels_.size(); ++delay) {
    double horizon = 0;
    double credited = 1.0001;  // For the rounding of the descents and of the sizes.
    for (uint32_t more = 0; more <= kFlyerSteps * odd_step_delay(); ++more, credited *= credit) {
      horizon = std::max(horizon, credited * useful[std::min(delay + more, last_delay_)]);
    }
    levels_[delay].horizon = static_cast<float>(horizon);
  }
  const double odd_credit = odd_step_delay() == 2 ? credit * credit : credit;
  const std::vector<Descents> descents =
      DescentsByResidue(static_cast<float>(2 * credit), static_cast<float>(odd_credit * 2 / 3),
                        static_cast<float>(dead_end));
  for (size_t row = 0; row < kModulus / 3; ++row) {
    for (uint32_t gap = 1; gap < kGaps; ++gap) {
      const float descent = descents[3 * row + 2][kFlyerSteps - std::min(gap, kFlyerSteps)];
      descents_[row * kGaps + gap] = std::bit_cast<uint32_t>(descent) >> 16;
    }
  }
}

}  // namespace hailstone::collatz
