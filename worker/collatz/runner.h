// The Collatz job on one device.
#pragma once

#include <memory>
#include <optional>

#include "worker/collatz/tuning.h"
#include "worker/opencl/device.h"
#include "worker/runner.h"

namespace hailstone {

struct CollatzRunnerOptions {
  // By default, what `bench collatz --tune` saved for the device, or else what suits its kind.
  std::optional<collatz::Tuning> tuning = std::nullopt;
};

// `device` must outlive the runner. docs/algorithm.md defines what it reports.
std::unique_ptr<Runner> MakeCollatzRunner(opencl::Device& device,
                                          const CollatzRunnerOptions& options = {});

}  // namespace hailstone
