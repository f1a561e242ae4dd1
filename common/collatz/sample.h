// Where a lease counts too many numbers to list, its witnesses are a sample. Each halving keeps
// half of the last one's, by a hash of the number and its delay. The hash is a few rounds of the
// middle-square method: quick on a device, and with no known inverse, so nobody can tell the
// sample without doing the work for all. kernels/collatz/digest.cl mirrors it.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include "common/collatz/delay.h"

namespace hailstone::collatz {

// One for each bit of the hash. One more leaves no witness.
inline constexpr uint32_t kMostHalvings = 64;
inline constexpr uint32_t kNoSample = kMostHalvings + 1;

inline constexpr double kWitnessesPerLease = 100;

inline bool IsSampled(Uint128 n, uint32_t delay, uint32_t halvings) {
  constexpr uint64_t kGolden = 0x9e3779b97f4a7c15;
  const uint64_t seed =
      ((static_cast<uint64_t>(n >> 64) * kGolden + delay) * kGolden + static_cast<uint64_t>(n)) *
      kGolden;
  uint64_t hash = seed;
  for (int round = 0; round < 4; ++round) {
    hash = std::rotl(hash, 32);
    hash = hash * hash + seed;
  }
  return static_cast<uint32_t>(std::countl_zero(hash)) >= halvings;
}

// A start goes by its shortcut delay. The first halving drops one that is unresolved.
inline bool IsSampled(Uint128 n, const std::optional<Delays>& delays, uint32_t halvings) {
  return delays ? IsSampled(n, delays->shortcut, halvings) : halvings == 0;
}

// The fewest that leave at most `wanted` of `count`, on average.
inline uint32_t HalvingsFor(double count, double wanted) {
  uint32_t halvings = 0;
  for (; count > wanted && halvings < kMostHalvings; count /= 2) ++halvings;
  return halvings;
}

}  // namespace hailstone::collatz
