// The host's side of the structures in kernels/collatz/batch.cl, which describes their fields.
#pragma once

#include <array>
#include <cstdint>

#include "common/uint128.h"

namespace hailstone::collatz {

inline constexpr uint32_t kClasses = 8;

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
};
static_assert(sizeof(BatchArguments) == 88);

struct Tally {
  std::array<uint32_t, kClasses> residues;
  uint32_t survivors;
  uint32_t findings;
  uint64_t count;
  uint64_t checksum;
  uint64_t padding;  // OpenCL fills buffers with patterns whose size is a power of two.
};
static_assert(sizeof(Tally) == 64);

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
