// The jumps of every engine but the exhaustive one, and their bars.
// kernels/collatz/bounded/lookup.cl describes an entry.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "worker/collatz/order.h"

namespace hailstone::collatz {

// After j of a jump's w steps, c of them odd, a path's level is kLevelOdd·c + kLevelStep·(w - 1 -
// j). 5/8 is close to log 2/log 3, the share of odd steps that keeps a value level.
inline constexpr int32_t kLevelOdd = 8;
inline constexpr int32_t kLevelStep = 5;

// Bars and ceilings are scaled by this, which is where an entry holds its dip.
inline constexpr int32_t kLevelScale = 64;

// The 2^steps jumps of that many steps.
std::vector<uint32_t> JumpTable(uint32_t steps, Merges merges);

// The bar of the `width` steps after step s, for a start that is not flagged. 0 stops nothing.
int32_t BarOf(const Order& order, uint32_t s, uint32_t width);

// The jumps that follow step k, as the host takes them.
struct JumpCourse {
  std::vector<uint32_t> jumps;
  std::vector<int32_t> bars;
  // These two are empty with no ceiling. A start that begins a jump above its ceiling is flagged
  // for good.
  std::vector<int32_t> ceilings;
  std::vector<int32_t> flyer_bars;

  // Sets those of the first `count` jumps.
  void SetBars(const Order& order, uint32_t count);

  // For a start's value and odd steps after k steps, where it is not aloft. False only if the start
  // goes out, which the value's low 128 bits show for nearly all that do.
  bool MayLast(Uint128 value, uint32_t odd_steps) const;
};

// The host's own reckoning of the look-ahead vectors.
struct LookAhead {
  uint32_t bits;
  const JumpCourse& course;
  std::vector<uint32_t> last_jumps;
  int32_t last_bar;

  // Of the vector for residues with this many odd steps.
  uint32_t Word(uint32_t odd_steps, uint32_t index) const;
};

}  // namespace hailstone::collatz
