// The band of a census, as tables by delay. The walk may look at more values than the proof needs,
// since every delay that it sees is true. So sizes are doubles here, and every bound errs upward.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "common/census/census.h"
#include "common/collatz/census_rules.h"

namespace hailstone::collatz {

class Band {
 public:
  // A value's remainder by this tells which odd steps can lead to it, nine of them deep.
  static constexpr uint32_t kModulus = 19'683;

  // Bounds on the size of a value with some delay. They never fall as the delay rises.
  struct Level {
    double band = 0;
    double runner = 0;   // Of a long runner.
    double doubled = 0;  // Of a value that is one, or that doubling makes one.
    double horizon = 0;  // What MayReturn holds the value's descent against.
  };

  explicit Band(const Census& census);

  const Census& census() const { return census_; }
  uint32_t odd_step_delay() const { return census_.steps == Steps::kStandard ? 2 : 1; }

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
  // False only if no value before it is back in the band in time, and of any use.
  bool MayReturn(double size, uint32_t residue, uint32_t gap, const Level& level) const {
    // Thirteen steps back come to at most this much less than their factors say, in this value's
    // scale.
    constexpr double kLostToAddends = 256;
    return std::max(size - kLostToAddends, kMargin) * descents_[residue / 3][gap] < level.horizon;
  }

 private:
  static constexpr double kMargin = 1e-9;

  Census census_;
  uint32_t last_delay_;
  std::vector<Level> levels_;
  std::vector<std::array<float, kFlyerSteps + 2>> descents_;
};

}  // namespace hailstone::collatz
