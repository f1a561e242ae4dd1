// The host's side of the structures in kernels/collatz/, which describes their fields.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>

#include "common/collatz/plan.h"

namespace hailstone::collatz {

inline constexpr uint32_t kDropped = 2;  // After the exhaustive sieve's lists.
inline constexpr uint32_t kMostSampleBits = 8;
inline constexpr uint32_t kMaxSamples = 1 << kMostSampleBits;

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
  uint32_t sieved_capacity;
  uint32_t survivor_capacity;
  uint32_t finding_capacity;
  uint32_t nonce;
  uint32_t sample_bits;
  uint32_t first_sample;
  uint32_t halvings;
};
static_assert(sizeof(BatchArguments) == 104);

struct Tally {
  uint32_t count;
  uint32_t digest;

  bool operator==(const Tally&) const = default;
};

struct Tallies {
  Tally order;
  Tally items;
  Tally rows_counted;
  Tally rows_made;
  Tally rows_tested;
  Tally words;
  Tally columns_listed;
  Tally columns_made;
  std::array<uint32_t, 4> classes_tested;
};

struct ProbeTrace {
  uint32_t row_tested;
  uint32_t turns_begun;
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
};

struct WordSample {
  uint32_t taken;
  uint32_t word;
  uint32_t bits;
  uint32_t padding;
};

struct ColumnSample {
  uint32_t taken;
  uint32_t column;
  uint32_t odd_steps;
  uint32_t padding;
  Wide w;
};

struct SumsSample {
  uint32_t taken;
  uint32_t out_step;
  Wide first;
  uint64_t count;
  uint64_t checksum;
};

struct BatchSummary {
  std::array<uint32_t, kDropped> residues;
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
  Tallies tallies;
  std::array<ProbeTrace, kMaxSamples> probes;
  std::array<ResidueSample, kMaxSamples> residue_samples;
  std::array<ProgressionSample, kMaxSamples> progression_samples;
  std::array<WordSample, kMaxSamples> word_samples;
  std::array<ColumnSample, kMaxSamples> column_samples;
  std::array<SumsSample, kMaxSamples> sums_samples;

  uint64_t residues_kept() const { return std::reduce(residues.begin(), residues.end(), 0ULL); }
  // Each engine counts starts in one of its kernels.
  uint64_t count() const { return tested.count + finished.count; }
  uint64_t checksum() const { return tested.checksum + finished.checksum; }
};
static_assert(sizeof(BatchSummary) == 192 + 152 * kMaxSamples);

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

// The rest are the join's.

inline constexpr uint32_t kRowClasses = 2 * (kMaxK + 1);

struct Hurdle {
  int32_t bar;
  int32_t flyer_bar;
  int32_t ceiling;
  int32_t roof;
};

struct RowClass {
  Wide sigma;
  uint64_t sigma_inverse;
  uint64_t base;
  uint64_t first_position;
  uint32_t steps;
  uint32_t span;
  uint32_t first_word;
  uint32_t first_bucket;
  uint32_t bucket_shift;
  uint32_t first_group;
  uint32_t windows;
  int32_t last_bar;
};

struct Probe {
  uint64_t row = UINT64_MAX;
  uint32_t column = 0;
  uint32_t padding = 0;
};

struct JoinBatch {
  Wide lo;
  Wide hi;
  Wide origin;
  uint64_t from;
  uint64_t to;
  uint32_t row_length;
  uint32_t last_step;
  uint32_t column_capacity;
  uint32_t narrow;
  std::array<RowClass, kRowClasses + 1> classes;
  std::array<Probe, kMaxSamples> probes;
};
static_assert(sizeof(JoinBatch) == 80 + 72 * (kRowClasses + 1) + 16 * kMaxSamples);

struct TailPart {
  uint32_t first_bucket;
  uint32_t bits;
  uint32_t steps;
  uint32_t padding;
};

struct TailOrder {
  uint64_t on_ceiling;
  uint32_t k;
  uint32_t head_steps;
  uint32_t least_odd_steps;
  uint32_t padding;
  uint32_t last_step;
  uint32_t capacity;
};

enum class SortPass : uint32_t { kCount, kPlace, kFind };

}  // namespace hailstone::collatz
