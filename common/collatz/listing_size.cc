// Small numbers are counted. A larger one's path is taken for a random walk in log n until it is
// among them: by the ballot theorem, a walk first falls by h bits at step s, after c odd steps,
// with a probability near (h/s)·C(s, c)/2^s.
#include "common/collatz/listing_size.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace hailstone::collatz {
namespace {

constexpr uint32_t kSmallLimit = 1 << 20;

std::vector<uint16_t> SmallDelays(uint32_t odd_weight) {
  std::vector<uint16_t> delays(kSmallLimit);
  for (uint32_t n = 2; n < kSmallLimit; ++n) {
    uint64_t x = n;
    uint32_t delay = 0;
    for (; x >= n; x = x % 2 == 1 ? (3 * x + 1) / 2 : x / 2) delay += 1 + x % 2 * odd_weight;
    delays[n] = static_cast<uint16_t>(delay + delays[x]);
  }
  return delays;
}

// Entry d is the share of the top half of the small numbers whose delay is at least d.
std::vector<double> TailShares(const std::vector<uint16_t>& delays) {
  std::vector<double> shares(std::ranges::max(delays) + 2);
  for (uint32_t n = kSmallLimit / 2; n < kSmallLimit; ++n) shares[delays[n]] += 2.0 / kSmallLimit;
  std::partial_sum(shares.rbegin(), shares.rend(), shares.rbegin());
  return shares;
}

double ShareWithDelay(double n, uint32_t odd_weight, uint32_t min_delay,
                      const std::vector<double>& tail_shares) {
  constexpr int kMostOddSteps = 4000;
  const double height = std::log2(n / kSmallLimit) + 0.5;
  double all = 0;
  double listed = 0;
  for (int c = 1; c < kMostOddSteps; ++c) {
    const double s = height + c * std::log2(3.0);
    const double halvings = s - c;
    // C(s, c) by Stirling's formula, less a constant factor.
    const double log_paths =
        c * std::log(s / c) + halvings * std::log(s / halvings) + std::log(s / (c * halvings)) / 2;
    const double weight = std::exp(log_paths - s * std::log(2.0)) / s;
    const double rest = std::clamp(min_delay - s - odd_weight * c, 0.0,
                                   static_cast<double>(tail_shares.size() - 1));
    all += weight;
    listed += weight * tail_shares[static_cast<size_t>(rest)];
  }
  return listed / all;
}

}  // namespace

double EstimateListingSize(Uint128 from, Uint128 to, Steps steps, uint32_t min_delay) {
  const uint32_t odd_weight = steps == Steps::kStandard ? 1 : 0;
  const std::vector<uint16_t> delays = SmallDelays(odd_weight);
  const std::vector<double> tail_shares = TailShares(delays);
  double size = 0;
  for (; from < std::min<Uint128>(to, kSmallLimit); ++from) {
    size += delays[static_cast<size_t>(from)] >= min_delay ? 1 : 0;
  }
  while (from < to) {
    const Uint128 end = std::min(to, 2 * from);
    const auto count = static_cast<double>(end - from);
    size += count * ShareWithDelay(static_cast<double>(from) + count / 2, odd_weight, min_delay,
                                   tail_shares);
    from = end;
  }
  return size;
}

}  // namespace hailstone::collatz
