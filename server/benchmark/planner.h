// The four benchmark jobs. Each run on each device is a block of one task, meant for that device.
#pragma once

#include <memory>

#include "common/status.h"
#include "server/context.h"
#include "server/planner.h"

namespace hailstone::benchmark {

absl::Status ValidateJob(const v1::BenchmarkJob& job);

std::unique_ptr<Planner> MakePlanner(Context& context);

}  // namespace hailstone::benchmark
