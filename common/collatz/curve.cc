#include "common/collatz/curve.h"

#include <algorithm>
#include <bit>

namespace hailstone::collatz {
namespace {

// Above the delays of 3 and 5, for which the merge rules' sums fail.
constexpr uint32_t kLowestKnot = 8;
constexpr uint32_t kHighestKnot = 10'000;

int64_t HeightAt(const std::vector<Knot>& knots, int64_t ticks, bool rounds_up) {
  const auto right = std::ranges::upper_bound(knots, ticks, {}, &Knot::ticks);
  if (right == knots.begin()) return knots.front().delay * kTicksPerBit;
  const Knot& left = *std::prev(right);
  if (right == knots.end()) return left.delay * kTicksPerBit;
  const int64_t run = right->ticks - left.ticks;
  const int64_t rise = (right->delay - left.delay) * kTicksPerBit * (ticks - left.ticks);
  return left.delay * kTicksPerBit + (rise + (rounds_up ? run - 1 : 0)) / run;
}

}  // namespace

// Squaring the leading 64 bits doubles their logarithm, which brings out its next bit.
int64_t LogBelow(Uint128 x) {
  const auto high = static_cast<uint64_t>(x >> 64);
  const auto top = static_cast<int>(high != 0 ? 63 + std::bit_width(high)
                                              : std::bit_width(static_cast<uint64_t>(x)) - 1);
  auto leading = static_cast<uint64_t>(top > 63 ? x >> (top - 63) : x << (63 - top));
  int64_t ticks = top;
  for (int64_t scale = 1; scale < kTicksPerBit; scale *= 2) {
    const Uint128 square = Uint128{leading} * leading;
    const auto carry = static_cast<int>(square >> 127);
    leading = static_cast<uint64_t>(square >> (63 + carry));
    ticks = 2 * ticks + carry;
  }
  return ticks;
}

Uint128 PowerAbove(int64_t ticks) {
  const auto top = static_cast<int>(ticks / kTicksPerBit);
  Uint128 power = Uint128{2} << top;
  for (int bit = top; bit >= std::max(top - 21, 0); --bit) {
    if (const Uint128 less = power - (Uint128{1} << bit); less != 0 && LogBelow(less) >= ticks) {
      power = less;
    }
  }
  return power;
}

int64_t Curve::HeightBelow(int64_t ticks) const { return HeightAt(knots, ticks, false); }

int64_t Curve::HeightAbove(int64_t ticks) const { return HeightAt(knots, ticks, true); }

int64_t Curve::FirstTickAt(uint32_t delay) const {
  const auto right = std::ranges::lower_bound(knots, delay, {}, &Knot::delay);
  if (right == knots.begin()) return 0;
  const Knot& left = *std::prev(right);
  if (right == knots.end()) return left.ticks;
  const int64_t rise = right->delay - left.delay;
  return left.ticks + ((right->ticks - left.ticks) * (delay - left.delay) + rise - 1) / rise;
}

Curve Curve::Through(Uint128 end) const {
  const auto last = std::ranges::lower_bound(knots, LogAbove(end), {}, &Knot::ticks);
  return {{knots.begin(), last == knots.end() ? last : std::next(last)}};
}

bool Curve::StartsWith(const Curve& part) const {
  return std::ranges::mismatch(knots, part.knots).in2 == part.knots.end();
}

absl::Status ValidateCurve(const Curve& curve, Uint128 end) {
  const std::vector<Knot>& knots = curve.knots;
  if (knots.empty() || knots.size() > kMaxKnots) {
    return absl::InvalidArgumentError("the curve must have from 1 to 1024 knots");
  }
  const Knot& first = knots.front();
  if (first.ticks % kTicksPerBit != 0 || first.ticks < 3 * kTicksPerBit ||
      first.ticks > 24 * kTicksPerBit || first.delay < kLowestKnot) {
    return absl::InvalidArgumentError(
        "the curve must start at a power of two from 2^3 to 2^24, with a delay of at least 8");
  }
  const auto falls = [](const Knot& left, const Knot& right) {
    return right.ticks <= left.ticks || right.delay < left.delay;
  };
  if (std::ranges::adjacent_find(knots, falls) != knots.end()) {
    return absl::InvalidArgumentError("the curve's knots do not ascend");
  }
  if (knots.back().ticks > LogAbove(kStartLimit) || knots.back().delay > kHighestKnot) {
    return absl::InvalidArgumentError("the curve goes past 2^96, or past a delay of 10000");
  }
  if (knots.back().ticks < LogAbove(end)) {
    return absl::InvalidArgumentError("the curve ends before its range does");
  }
  return absl::OkStatus();
}

}  // namespace hailstone::collatz
