// A census finds every start whose delay is above a curve. Devices find its roots, going forward,
// and the coordinator walks backward from those. docs/algorithm.md has the proof.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/collatz/plan.h"

namespace hailstone::collatz {

struct Census {
  Steps steps = Steps::kStandard;
  Curve curve;
  uint32_t ceiling_height = 0;  // K. No block's is greater.
  Uint128 reach = 0;            // The curve and the band serve the starts below this.

  Census Below(Uint128 end) const { return {steps, curve, ceiling_height, end}; }

  bool operator==(const Census&) const = default;
};

// The least of some starts, for each delay.
class LeastStarts {
 public:
  static constexpr Uint128 kNone = ~Uint128{0};

  // Whether it is the least so far.
  bool Add(const Stair& start);
  Uint128 Of(uint32_t delay) const { return delay < starts_.size() ? starts_[delay] : kNone; }
  // For each delay, the least start with that delay or a greater one.
  LeastStarts OrLonger() const;
  // Those below `end`, ascending.
  std::vector<Stair> Below(Uint128 end = kNone) const;

 private:
  std::vector<Uint128> starts_;
};

// `found` holds the least of the long runners below `end` and the starts below the floor. Gives the
// first tick from which a record may have passed under the curve, if one may.
std::optional<int64_t> FindTooHigh(const Curve& curve, bool seeks_classes, const LeastStarts& found,
                                   Uint128 end);

}  // namespace hailstone::collatz
