#include "common/census/band.h"

#include <cmath>
#include <limits>

namespace hailstone::collatz {
namespace {

constexpr float kNoDescent = std::numeric_limits<float>::infinity();

// Going back adds to the delay, which widens the band. A descent is credited with this factor for
// each step of delay, and Level::horizon makes up for whatever the curve does beyond that.
double CreditPerStep(Steps steps) {
  return std::exp2(-1.0 / (steps == Steps::kStandard ? 38 : 24));
}

// By how many steps back are allowed: the least factor by which they can shrink a value.
using Descents = std::array<float, kFlyerSteps + 1>;

// For each remainder by Band::kModulus, over one step or more. An odd step back costs a digit of
// the remainder, and once none is left, every step is taken to be odd. A multiple of 3 has only its
// doubles before it, so it counts as `dead_end` times its size.
std::vector<Descents> DescentsByResidue(float halving, float odd_step, float dead_end) {
  // These two count the value itself.
  std::vector<Descents> coarser(1);
  for (uint32_t steps = 0; steps <= kFlyerSteps; ++steps) {
    coarser[0][steps] = std::pow(odd_step, static_cast<float>(steps));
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
      descents_(kModulus / 3) {
  const Curve& curve = census.curve;
  const uint32_t height = census.ceiling_height;
  // Of a start below the reach at which the curve is under this delay, times 2^(ticks).
  const auto size_below = [&](uint32_t delay, int64_t ticks) {
    if (delay <= curve.knots.front().delay) return 0.0;
    ticks += std::min(curve.FirstTickAt(delay), LogAbove(census.reach));
    return std::exp2(static_cast<double>(ticks) / kTicksPerBit) * (1 + 2 * kMargin);
  };
  double doubled = 0;
  for (auto delay = static_cast<uint32_t>(levels_.size()); delay-- > 0;) {
    Level& level = levels_[delay];
    level.band =
        size_below(delay + (odd_step_delay() - 1) * height, height * curve.TriplingTicks());
    level.runner = size_below(delay, 0);
    level.doubled = doubled = std::max(level.runner, doubled / 2);
  }

  const double credit = CreditPerStep(census.steps);
  const double dead_end = std::pow(3.0, height);
  for (uint32_t delay = 0; delay < levels_.size(); ++delay) {
    double& horizon = levels_[delay].horizon;
    double credited = 1.0001;  // For the descents' rounding.
    for (uint32_t more = 0; more <= kFlyerSteps * odd_step_delay(); ++more, credited *= credit) {
      const Level& later = *At(delay + more);
      horizon = std::max(horizon, credited * std::max(later.band, dead_end * later.doubled));
    }
  }
  const std::vector<Descents> descents = DescentsByResidue(
      static_cast<float>(2 * credit),
      static_cast<float>(std::pow(credit, odd_step_delay()) * 2 / 3), static_cast<float>(dead_end));
  for (size_t row = 0; row < descents_.size(); ++row) {
    for (uint32_t gap = 1; gap < descents_[row].size(); ++gap) {
      descents_[row][gap] = descents[3 * row + 2][kFlyerSteps - std::min(gap, kFlyerSteps)];
    }
  }
}

}  // namespace hailstone::collatz
