// Times a device on a record search, and finds the tuning that suits it. Throws opencl::Error.
#pragma once

#include <cstdint>
#include <functional>

#include "worker/collatz/searcher.h"

namespace hailstone::collatz {

struct Measurement {
  double numbers = 0;  // Covered, whether tested or ruled out.
  // The checksum of one of the block's tasks: the same on every device and with every tuning.
  uint64_t digest = 0;
  v1::StageTimings timings;
  bool by_wall_clock = false;  // Whether the stages are timed by it too, as the rate always is.

  double rate() const { return numbers / timings.working_seconds(); }
};

// Works on the plan's block for `seconds`, or until it ends.
Measurement Measure(Searcher& searcher, const Plan& plan, double seconds);

// Starts from the default, and tries a few other values for one setting at a time. Each tuning
// that the device can run is passed to `tried`.
Tuning FindBestTuning(opencl::Device& device, const Plan& plan,
                      const std::function<void(const Tuning&, double rate)>& tried);

}  // namespace hailstone::collatz
