// The four benchmark jobs. Each run on each device is a block of one task, reserved for that
// device.
#pragma once

#include "common/status.h"
#include "server/core/planner.h"

namespace hailstone::benchmark {

absl::Status ValidateJob(const v1::BenchmarkJob& job);

const Planner& RunPlanner();

}  // namespace hailstone::benchmark
