// Holds the tables and samples of the bounded engine and the census against the scalar rules.
// Throws opencl::WrongResult.
#pragma once

#include <cstdint>
#include <span>

#include "worker/collatz/batch_checks.h"
#include "worker/collatz/jump_table.h"

namespace hailstone::collatz {

// The first class with no look-ahead. It takes all that are higher, short of a ceiling.
inline uint32_t OpenClass(Engine engine) {
  return HasCeiling(engine) ? kAloftClass - 1 : kClasses - 1;
}

// That just this many values of a start's low `bits` bits are alive.
void CheckPrefixCount(const Order& order, uint32_t bits, uint32_t count);

// That they all differ, and that a spread of them is alive and rightly stepped.
void CheckPrefixes(const Order& order, uint32_t bits, std::span<const Prefix> prefixes);

struct BoundedChecks {
  const Order& order;
  const JumpCourse& course;
  std::span<const Prefix> prefixes;
  uint32_t prefix_bits;
  uint32_t least_odd_steps;
  uint32_t sampled_steps;  // A sampled progression notes at least its starts that are alive here.

  // As Pipeline::Check.
  uint32_t Check(const LaunchedBatch& launch, const BatchSummary& summary,
                 std::span<const Finding> findings) const;

 private:
  // Of a start that is alive after k steps.
  uint32_t ClassOf(Uint128 n) const;
  void CheckResidue(const LaunchedBatch& launch, const ResidueSample& sample) const;
  // Whether the sample had a live start to show.
  bool CheckPasses(const LaunchedBatch& launch, const ProgressionSample& sample) const;
};

}  // namespace hailstone::collatz
