// Some drivers give constant, zero or wrongly scaled times for their commands, so those times are
// held against the host's own clock.
#pragma once

#include <algorithm>
#include <chrono>

namespace hailstone::opencl {

class Stopwatch {
 public:
  double Seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  // Gives the time, and starts again.
  double Lap() {
    const double seconds = Seconds();
    start_ = Clock::now();
    return seconds;
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// For commands that were queued and done within `elapsed` seconds.
inline bool IsTooLong(double device_seconds, double elapsed) {
  return device_seconds > 1.05 * elapsed;
}

// For commands that the host waited for, with nothing ahead of them. A brief wait is mostly the
// driver's own latency.
inline bool IsTooShort(double device_seconds, double waited) {
  constexpr double kLatencySeconds = 1e-3;
  return device_seconds < std::max(waited / 16, (waited - kLatencySeconds) / 2);
}

}  // namespace hailstone::opencl
