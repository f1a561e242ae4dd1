// A backward search that proves nothing. It goes from 1 through the delays in turn, and keeps only
// the smallest values of each, which are the likeliest to lead to small ones.
#pragma once

#include <cstddef>
#include <span>

#include "common/census/census.h"

namespace hailstone::collatz {

inline constexpr size_t kUsualHuntWidth = 8192;

// The least starts below `end` that it meets while it keeps `width` values of each delay. It also
// keeps the paths of `examples`, whose delays it computes.
LeastStarts Hunt(Steps steps, Uint128 end, size_t width, std::span<const Uint128> examples);

}  // namespace hailstone::collatz
