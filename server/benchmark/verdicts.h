// Decides whether a benchmark's answer is right: by the coordinator's own reference where that is
// cheap, and otherwise by what other owners' devices answered.
#pragma once

#include "server/ledger/database.h"
#include "server/planner.h"

namespace hailstone::benchmark {

v1::Benchmark AskedIn(Database& db, int64_t block);

// Stores the result with its verdict, and revises the verdicts on the same question.
Assessment JudgeResult(Database& db, const LeaseRow& lease, const v1::BenchmarkResult& result);

}  // namespace hailstone::benchmark
