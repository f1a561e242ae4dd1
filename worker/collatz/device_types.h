// The host's side of the structures in kernels/collatz/, which describes their fields.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>

#include "common/uint128.h"

namespace hailstone::collatz {

inline constexpr uint32_t kClasses = 8;
inline constexpr uint32_t kAloftClass = kClasses - 1;  // In a census.
inline constexpr uint32_t kDropped = kClasses;
inline constexpr uint32_t kMostSampleBits = 8;
inline constexpr uint32_t kMaxSamples = 1 << kMostSampleBits;
inline constexpr uint32_t kSampleWindow = 256;

struct Wide {
  uint64_t low;
  uint64_t high;

  static Wide Of(Uint128 value) {
    return {static_cast<uint64_t>(value), static_cast<uint64_t>(value >> 64)};
  }
  Uint128 value() const { return Uint128{high} << 64 | low; }
};

struct BatchArguments {
  Wide first_a;
  uint64_t lo_b;
  uint64_t hi_b;
  uint64_t first_b;
  uint32_t a_count;
  uint32_t k;
  uint32_t first_mod9;
  uint32_t inverse_mod9;
  uint32_t remainders;
  uint32_t windows;
  uint32_t odd_weight;
  uint32_t min_delay;
  uint32_t step_budget;
  uint32_t residue_capacity;
  uint32_t survivor_capacity;
  uint32_t finding_capacity;
  uint32_t nonce;
  uint32_t sample_bits;
  uint32_t first_sample;
  uint32_t padding;
};
static_assert(sizeof(BatchArguments) == 104);

struct Prefix {
  uint32_t low;
  uint32_t value;
  uint32_t factor;
  uint16_t odd_steps;
  uint8_t phase;
  uint8_t streak;
};

struct Totals {
  uint32_t units;
  uint32_t digest;
  uint64_t count;
  uint64_t checksum;
  uint64_t seal;
};

struct ResidueSample {
  uint32_t taken;
  uint32_t item;
  uint32_t residue;
  uint32_t list;
  uint32_t trace;
  uint32_t padding;
};

struct ProgressionSample {
  uint32_t taken;
  uint32_t residue;
  uint32_t index;
  uint32_t length;
  Wide first;
  uint32_t watched;
  uint32_t padding;
  std::array<uint32_t, kSampleWindow / 32> came_through;
};

struct SumsSample {
  uint32_t taken;
  uint32_t out_step;
  Wide first;
  uint64_t count;
  uint64_t checksum;
};

struct BatchSummary {
  std::array<uint32_t, kClasses> residues;
  uint32_t dropped;
  uint32_t residue_digest;
  uint32_t kept_starts;
  std::array<uint32_t, 3> nonces;
  uint32_t survivors;
  uint32_t survivor_digest;
  uint32_t findings;
  uint32_t finding_digest;
  Totals tested;
  Totals finished;
  std::array<ResidueSample, kMaxSamples> residue_samples;
  std::array<ProgressionSample, kMaxSamples> progression_samples;
  std::array<SumsSample, kMaxSamples> sums_samples;

  uint64_t residues_kept() const { return std::reduce(residues.begin(), residues.end(), 0ULL); }
  // Each engine counts starts in one of its kernels.
  uint64_t count() const { return tested.count + finished.count; }
  uint64_t checksum() const { return tested.checksum + finished.checksum; }
};
static_assert(sizeof(BatchSummary) == 136 + 136 * kMaxSamples);

struct Finding {
  static constexpr uint32_t kHit = 1;
  static constexpr uint32_t kWitness = 2;
  static constexpr uint32_t kDeferred = 4;

  Wide n;
  uint32_t kinds;
  uint32_t steps;
  uint32_t odd_steps;
  uint32_t padding;
};
static_assert(sizeof(Finding) == 32);

}  // namespace hailstone::collatz
