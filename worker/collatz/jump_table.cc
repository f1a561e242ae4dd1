#include "worker/collatz/jump_table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "worker/collatz/iterate.h"

namespace hailstone::collatz {
namespace {

struct JumpEntry {
  uint32_t addend;
  int32_t dip;
  uint32_t odd_steps;

  static JumpEntry Of(uint32_t word) {
    return {word >> 12, static_cast<int32_t>(word >> 6 & 63), word >> 2 & 15};
  }
  uint32_t Word() const { return addend << 12 | dip << 6 | odd_steps << 2; }
};

// For the values that are r - 1 modulo 2^steps.
JumpEntry JumpFrom(uint64_t r, uint32_t steps) {
  uint64_t x = r - 1;
  uint32_t odd_steps = 0;
  uint32_t halvings = 0;  // Since the last odd step.
  int32_t level = kLevelStep * (static_cast<int32_t>(steps) - 1);
  int32_t level_without_run = 0;
  int32_t dip = 63;
  for (uint32_t j = 0; j < steps; ++j) {
    const bool odd = x % 2 == 1;
    x = x / 2 + (odd ? x + 1 : 0);
    level -= kLevelStep;
    if (odd) {
      if (halvings > 0 || j == 0) level_without_run = level;
      level += kLevelOdd;
      ++odd_steps;
    }
    halvings = odd ? 0 : halvings + 1;
    dip = std::min(dip, level);
    if (odd_steps == 0 || halvings == 0) continue;
    if (halvings % 2 == 0) dip = std::min(dip, level - kLevelOdd + kLevelStep);
    if (halvings == 2) dip = std::min(dip, level_without_run);
  }
  return {static_cast<uint32_t>(x + 1), std::max(dip, 0), odd_steps};
}

// A start on its way: its value plus one, of which only the low bits hold, and its odd steps.
struct JumpingStart {
  Uint128 y;
  uint32_t odd_steps;

  // Takes one of these jumps, and says whether it cleared the bar.
  bool Clears(std::span<const uint32_t> jumps, int32_t bar) {
    static constexpr std::array<uint32_t, 16> kFactors = [] {
      std::array<uint32_t, 16> factors{};
      for (uint32_t c = 0; c < factors.size(); ++c) factors[c] = PowerOfThree(c);
      return factors;
    }();
    const JumpEntry jump = JumpEntry::Of(jumps[static_cast<size_t>(y) & (jumps.size() - 1)]);
    const int32_t level = kLevelOdd * static_cast<int32_t>(odd_steps);
    y = (y >> std::countr_zero(jumps.size())) * kFactors[jump.odd_steps] + jump.addend;
    odd_steps += jump.odd_steps;
    return level + jump.dip >= bar;
  }
};

}  // namespace

std::vector<uint32_t> JumpTable(uint32_t steps) {
  std::vector<uint32_t> jumps(size_t{1} << steps);
  for (size_t r = 0; r < jumps.size(); ++r) jumps[r] = JumpFrom(r, steps).Word();
  return jumps;
}

int32_t BarOf(const Order& order, uint32_t s, uint32_t width) {
  if (width == 0 || s + width > order.last_step()) return 0;
  int32_t bar = std::numeric_limits<int32_t>::max();
  for (uint32_t j = 1; j <= width; ++j) {
    const auto need = static_cast<int32_t>(order.need[s + j]);
    bar = std::min(bar, kLevelOdd * need + kLevelStep * (static_cast<int32_t>(width - j) - 1));
  }
  return bar;
}

std::vector<int32_t> BarsOf(const Order& order, uint32_t width, uint32_t count) {
  std::vector<int32_t> bars(count);
  for (uint32_t j = 0; j < count; ++j) {
    bars[j] = BarOf(order, order.plan.geometry.k + j * width, width);
  }
  return bars;
}

bool JumpCourse::MayLast(Uint128 value, uint32_t odd_steps) const {
  JumpingStart start{value + 1, odd_steps};
  return std::all_of(bars.begin(), bars.begin() + 128 / std::countr_zero(jumps.size()),
                     [&](int32_t bar) { return start.Clears(jumps, bar); });
}

uint32_t LookAhead::Word(uint32_t odd_steps, uint32_t index) const {
  const auto whole_jumps = bits / std::countr_zero(course.jumps.size());
  const uint32_t stride = PowerOfThree(odd_steps + 2);
  uint32_t word = 0;
  for (uint32_t i = 32 * index; i < 32 * index + 32; ++i) {
    JumpingStart start{Uint128{i} * stride, odd_steps};
    const bool open = std::all_of(course.bars.begin(), course.bars.begin() + whole_jumps,
                                  [&](int32_t bar) { return start.Clears(course.jumps, bar); }) &&
                      start.Clears(last_jumps, last_bar);
    word = word << 1 | (open ? 1 : 0);
  }
  return std::max(word, 1U);
}

}  // namespace hailstone::collatz
