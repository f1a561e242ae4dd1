// The census's curve θ: a delay as a nondecreasing, piecewise linear function of log2 x. A long
// runner is a start n whose delay is above θ(n). Logarithms are bounded from both sides in whole
// ticks, by integer arithmetic, so that every machine gets the same tables. Part of rule version 2.
#pragma once

#include <cstdint>
#include <vector>

#include "common/status.h"
#include "common/uint128.h"

namespace hailstone::collatz {

inline constexpr int64_t kTicksPerBit = 1 << 20;
inline constexpr size_t kMaxKnots = 1024;

// LogBelow(x) ≤ log2 x < LogAbove(x), in ticks, for x ≥ 1. Neither ever falls as x rises.
int64_t LogBelow(Uint128 x);
inline int64_t LogAbove(Uint128 x) { return LogBelow(x) + 2; }

// A number whose logarithm is at least `ticks`, and within a few ticks of it. Up to 127 bits.
Uint128 PowerAbove(int64_t ticks);

struct Knot {
  int64_t ticks = 0;
  uint32_t delay = 0;

  bool operator==(const Knot&) const = default;
};

// It is level before its first knot and after its last.
struct Curve {
  std::vector<Knot> knots;

  // Where the first knot is. The starts below it are all tried by plain arithmetic.
  Uint128 Floor() const { return Uint128{1} << (knots.front().ticks / kTicksPerBit); }
  // At least log2(3 + 1/Floor()), which is the most that 3x + 1 adds to a logarithm from there on.
  int64_t TriplingTicks() const { return LogAbove(3 * Floor() + 1) - knots.front().ticks; }

  // θ times kTicksPerBit, rounded down or up.
  int64_t HeightBelow(int64_t ticks) const;
  int64_t HeightAbove(int64_t ticks) const;
  // No long runner from n on has a smaller delay.
  uint32_t LeastLongDelay(Uint128 n) const {
    return static_cast<uint32_t>(HeightBelow(LogBelow(n)) / kTicksPerBit) + 1;
  }
  // The first tick from 0 at which θ is at least `delay`, or else the last knot's.
  int64_t FirstTickAt(uint32_t delay) const;

  // The knots that decide θ below `end`.
  Curve Through(Uint128 end) const;
  bool StartsWith(const Curve& part) const;

  bool operator==(const Curve&) const = default;
};

// Refuses a curve that the proof does not cover, or that stops short of `end`.
absl::Status ValidateCurve(const Curve& curve, Uint128 end);

}  // namespace hailstone::collatz
