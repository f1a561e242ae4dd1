// Takes a path for a random walk in log n. By the ballot theorem, a walk from height h first
// reaches 0 at step s, after c odd steps, with a probability near (h/s)·C(s, c)/2^s.
#include "common/collatz/listing_size.h"

#include <algorithm>
#include <cmath>

namespace hailstone::collatz {
namespace {

double ShareWithDelay(double n, Steps steps, uint32_t min_delay) {
  // Real paths all end 8, 4, 2, 1, so the walk is random only down to 8.
  constexpr double kFixedSteps = 3;
  constexpr int kMostOddSteps = 4000;
  const double height = std::max(std::log2(n) - kFixedSteps, 1.0);
  double all = 0;
  double listed = 0;
  for (int c = 1; c < kMostOddSteps; ++c) {
    const double s = height + c * std::log2(3.0);
    const double halvings = s - c;
    // C(s, c) by Stirling's formula, less a constant factor.
    const double log_paths =
        c * std::log(s / c) + halvings * std::log(s / halvings) + std::log(s / (c * halvings)) / 2;
    const double weight = std::exp(log_paths - s * std::log(2.0)) / s;
    all += weight;
    if (s + kFixedSteps + (steps == Steps::kStandard ? c : 0) >= min_delay) listed += weight;
  }
  return listed / all;
}

}  // namespace

double EstimateListingSize(Uint128 from, Uint128 to, Steps steps, uint32_t min_delay) {
  double size = 0;
  while (from < to) {
    const Uint128 end = std::min(to, 2 * from + 1);
    const auto count = static_cast<double>(end - from);
    size += count * ShareWithDelay(static_cast<double>(from) + count / 2, steps, min_delay);
    from = end;
  }
  return size;
}

}  // namespace hailstone::collatz
