// The host's side of the structures in kernels/collatz/walk.cl, which describes their fields.
#pragma once

#include <array>
#include <cstdint>

#include "worker/collatz/device_types.h"

namespace hailstone::collatz {

inline constexpr uint32_t kWalkSamples = 32;

struct DeviceFork {
  Wide bits;
};

struct WalkTurn {
  std::array<float, 4> quadruple;
  std::array<float, 4> odd_side;
};

struct WalkTallies {
  uint32_t items;
  uint32_t forks;
  uint32_t checksum;
  uint32_t seal;
  uint32_t taken_digest;
  uint32_t poured_digest;
  uint32_t noted_digest;
};

struct WalkSample {
  DeviceFork fork;
  WalkTallies tallies;
  uint32_t nonce;
};

struct WalkSummary {
  uint32_t taken;
  uint32_t poured;
  uint32_t noted;
  std::array<uint32_t, 2> padding;
  WalkTallies tallies;
  std::array<WalkSample, kWalkSamples> samples;
};

}  // namespace hailstone::collatz
