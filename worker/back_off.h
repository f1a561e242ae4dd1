#pragma once

#include <algorithm>
#include <chrono>

namespace hailstone {

// Waits that double.
struct BackOff {
  std::chrono::milliseconds first = std::chrono::seconds(1);
  std::chrono::milliseconds longest = std::chrono::minutes(5);

  // The wait that follows this many earlier ones.
  std::chrono::milliseconds After(int waits) const {
    return std::min(first * (1 << std::min(waits, 20)), longest);
  }
};

}  // namespace hailstone
