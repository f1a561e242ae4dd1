#include "common/census/census.h"

#include <algorithm>

namespace hailstone::collatz {

bool LeastStarts::Add(const Stair& start) {
  if (start.n >= Of(start.delay)) return false;
  if (start.delay >= starts_.size()) starts_.resize(start.delay + 1, kNone);
  starts_[start.delay] = start.n;
  return true;
}

LeastStarts LeastStarts::OrLonger() const {
  LeastStarts longer = *this;
  for (size_t delay = starts_.size(); delay-- > 1;) {
    longer.starts_[delay - 1] = std::min(longer.starts_[delay - 1], longer.starts_[delay]);
  }
  return longer;
}

std::vector<Stair> LeastStarts::Below(Uint128 end) const {
  std::vector<Stair> starts;
  for (uint32_t delay = 0; delay < starts_.size(); ++delay) {
    if (starts_[delay] < end) starts.push_back({starts_[delay], delay});
  }
  std::ranges::sort(starts, {}, &Stair::n);
  return starts;
}

// A delay is safe if the curve stays under it up to its least start, or else to the end.
std::optional<int64_t> FindTooHigh(const Curve& curve, bool seeks_classes, const LeastStarts& found,
                                   Uint128 end) {
  if (end <= curve.Floor()) return std::nullopt;
  const LeastStarts least = seeks_classes ? found : found.OrLonger();
  for (uint32_t delay = 0; delay <= curve.knots.back().delay; ++delay) {
    const Uint128 start = std::min(least.Of(delay), end);
    const int64_t reached = curve.FirstTickAt(delay);
    if (start >= curve.Floor() && LogAbove(start) >= reached) return reached;
  }
  return std::nullopt;
}

}  // namespace hailstone::collatz
