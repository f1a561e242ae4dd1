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
JumpEntry JumpFrom(uint64_t r, uint32_t steps, Merges merges) {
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
    if (merges == Merges::kIgnored || odd_steps == 0 || halvings == 0) continue;
    if (halvings % 2 == 0) dip = std::min(dip, level - kLevelOdd + kLevelStep);
    if (halvings == 2) dip = std::min(dip, level_without_run);
  }
  return {static_cast<uint32_t>(x + 1), std::max(dip, 0), odd_steps};
}

int32_t LevelOf(uint32_t odd_steps) {
  return kLevelScale * kLevelOdd * static_cast<int32_t>(odd_steps);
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
    const int32_t level = LevelOf(odd_steps);
    y = (y >> std::countr_zero(jumps.size())) * kFactors[jump.odd_steps] + jump.addend;
    odd_steps += jump.odd_steps;
    return level + kLevelScale * jump.dip >= bar;
  }
};

enum class Fate { kOut, kFlagged, kCleared };

Fate TakeJumps(const JumpCourse& course, JumpingStart& start, size_t count) {
  for (size_t j = 0; j < count; ++j) {
    if (!start.Clears(course.jumps, course.bars[j])) return Fate::kOut;
    if (!course.ceilings.empty() && LevelOf(start.odd_steps) > course.ceilings[j + 1]) {
      return Fate::kFlagged;
    }
  }
  return Fate::kCleared;
}

int32_t BarOfTable(const Order& order, const std::vector<uint32_t>& need, uint32_t s,
                   uint32_t width) {
  if (width == 0 || s + width > order.last_step()) return 0;
  int32_t bar = std::numeric_limits<int32_t>::max();
  for (uint32_t j = 1; j <= width; ++j) {
    const int32_t steps_left = static_cast<int32_t>(width - j) - 1;
    bar = std::min(bar, LevelOf(need[s + j]) + kLevelScale * kLevelStep * steps_left);
  }
  return bar;
}

// Whether a doomed run and its two halvings can end on the ceiling within these steps. A dip would
// count that, but the rule does not. The other two rules only ever fire below the ceiling.
bool CeilingSparesARun(const CensusTables& tables, uint32_t s, uint32_t width) {
  for (uint32_t first = s + 1; first + 2 <= s + width; ++first) {
    if (tables.need[first] == 0) continue;
    for (uint32_t last = first; last + 2 <= s + width; ++last) {
      if (tables.need[first] + (last - first) >= tables.ceiling[last + 2]) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<uint32_t> JumpTable(uint32_t steps, Merges merges) {
  std::vector<uint32_t> jumps(size_t{1} << steps);
  for (size_t r = 0; r < jumps.size(); ++r) jumps[r] = JumpFrom(r, steps, merges).Word();
  return jumps;
}

int32_t BarOf(const Order& order, uint32_t s, uint32_t width) {
  const CensusTables& tables = order.tables;
  const int32_t bar = BarOfTable(order, tables.need, s, width);
  if (!order.has_ceiling() || s + width > order.last_step()) return bar;
  return std::max(CeilingSparesARun(tables, s, width) ? 0 : bar,
                  BarOfTable(order, tables.stair_need, s, width));
}

void JumpCourse::SetBars(const Order& order, uint32_t count) {
  const uint32_t width = std::countr_zero(jumps.size());
  for (auto* table : {&bars, &ceilings, &flyer_bars}) table->clear();
  for (uint32_t s = order.plan.geometry.k; bars.size() < count; s += width) {
    bars.push_back(BarOf(order, s, width));
    if (!order.has_ceiling()) continue;
    ceilings.push_back(s < order.last_step() ? LevelOf(order.tables.ceiling[s]) - 1
                                             : std::numeric_limits<int32_t>::max());
    flyer_bars.push_back(BarOfTable(order, order.tables.stair_need, s, width));
  }
}

bool JumpCourse::MayLast(Uint128 value, uint32_t odd_steps) const {
  JumpingStart start{value + 1, odd_steps};
  return TakeJumps(*this, start, 128 / std::countr_zero(jumps.size())) != Fate::kOut;
}

uint32_t LookAhead::Word(uint32_t odd_steps, uint32_t index) const {
  const auto whole_jumps = bits / std::countr_zero(course.jumps.size());
  const uint64_t stride = PowerOfThree(odd_steps + 2);
  uint32_t word = 0;
  for (uint32_t bit = 0; bit < 32; ++bit) {
    JumpingStart start{(Uint128{32} * index + bit) * stride, odd_steps};
    const Fate fate = TakeJumps(course, start, whole_jumps);
    const bool open =
        fate == Fate::kFlagged || (fate == Fate::kCleared && start.Clears(last_jumps, last_bar));
    word = word << 1 | (open ? 1 : 0);
  }
  return std::max(word, 1U);
}

}  // namespace hailstone::collatz
