// The band of a census, as tables by delay. The walk may look at more values than the proof needs,
// since every delay that it sees is true. So its sizes are floats, and every bound errs upward.
// Two walks must take the same forks to be compared, so the tables are made by operations that
// every machine rounds alike. They are part of rule version 2.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "common/census/census.h"
#include "common/collatz/census_rules.h"

namespace hailstone::collatz {

// A bound that is this much wider holds for a size that has been through some floats.
inline constexpr double kFloatMargin = 1.00001;

class Band {
 public:
  // A value's remainder by this tells which odd steps can lead to it, nine of them deep.
  static constexpr uint32_t kModulus = 19'683;
  static constexpr uint32_t kGaps = 16;

  // Bounds on the size of a value with some delay. They never fall as the delay rises.
  struct Level {
    double band = 0;
    double runner = 0;  // Of a long runner.
    float edge = 0;     // Of the band, as the walk takes it.
    float horizon = 0;  // What MayReturn holds the value's descent against.
  };

  explicit Band(const Census& census);

  const Census& census() const { return census_; }
  uint32_t odd_step_delay() const { return census_.steps == Steps::kStandard ? 2 : 1; }
  // The levels are all alike from here on.
  uint32_t last_delay() const { return last_delay_; }
  // The leading halves of floats: kGaps for each remainder that is 2 (mod 3).
  const std::vector<uint16_t>& descents() const { return descents_; }

  // The next three levels may be read after it.
  const Level* At(uint32_t delay) const { return &levels_[std::min(delay, last_delay_)]; }

  // A little narrower than Level::band, so that the walk's rounding cannot shut out such a value.
  bool Holds(const Stair& value) const {
    return static_cast<double>(value.n) * (1 + kMargin) < At(value.delay)->band;
  }
  bool IsLongRunner(const Stair& start) const {
    return static_cast<double>(start.n) < At(start.delay)->runner;
  }

  // For a value that is 2 (mod 3) and the last of `gap` in a row outside the band, going backward.
  // False only if no value before it is back in the band in time, and of any use. `lowered` is its
  // size less 256, which is more than the addends of 13 steps back can take off it.
  bool MayReturn(float lowered, uint32_t residue, uint32_t gap, const Level& level) const {
    const auto descent = std::bit_cast<float>(uint32_t{descents_[residue / 3 * kGaps + gap]} << 16);
    return std::max(lowered, 0x1p-30F) * descent < level.horizon;
  }

 private:
  static constexpr double kMargin = 1e-9;

  Census census_;
  uint32_t last_delay_;
  std::vector<Level> levels_;
  std::vector<uint16_t> descents_;
};

}  // namespace hailstone::collatz
