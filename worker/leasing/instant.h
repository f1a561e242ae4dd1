// Nothing in this folder reads a clock: the time is always an argument.
#pragma once

#include <chrono>

namespace hailstone {

using Instant = std::chrono::steady_clock::time_point;

inline constexpr Instant kAtOnce{};
inline constexpr Instant kNever = Instant::max();

}  // namespace hailstone
