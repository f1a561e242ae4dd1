// Decides whether a benchmark's answer is right: by the coordinator's own reference where that is
// cheap, and otherwise by what other owners' devices answered.
#pragma once

#include "server/core/planner.h"

namespace hailstone::benchmark {

// Storing the result also revises the verdicts on those that must agree with it.
Examination ExamineResult(Context& context, const LeaseRow& lease,
                          const v1::BenchmarkResult& result);

}  // namespace hailstone::benchmark
