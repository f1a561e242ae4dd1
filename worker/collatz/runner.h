// The Collatz job on one device.
#pragma once

#include <memory>
#include <optional>
#include <set>

#include "common/collatz/plan.h"
#include "worker/collatz/tuning.h"
#include "worker/opencl/device.h"
#include "worker/runner.h"

namespace hailstone {

struct CollatzRunnerOptions {
  // By default, what `bench collatz --tune` saved for the device, or else what suits its kind.
  std::optional<collatz::Tuning> tuning = std::nullopt;
  // What the self-test covers at first. Another engine joins it with its first lease, so that its
  // program, which takes seconds to build, is not built in vain.
  std::set<collatz::Engine> self_tested = {collatz::Engine::kBounded, collatz::Engine::kExhaustive};
  bool tests_slices = false;  // Or these too join it with their first lease.
  bool tests_walk = false;
};

// `device` must outlive the runner. docs/algorithm.md defines what it reports.
std::unique_ptr<Runner> MakeCollatzRunner(opencl::Device& device,
                                          const CollatzRunnerOptions& options = {});

}  // namespace hailstone
