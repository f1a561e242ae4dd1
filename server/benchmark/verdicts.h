// Decides whether a benchmark's answer is right: by the coordinator's own reference where that is
// cheap, and otherwise by what other owners' devices answered.
#pragma once

#include <map>

#include "server/ledger/database.h"
#include "server/planner.h"

namespace hailstone::benchmark {

v1::Benchmark AskedIn(Database& db, int64_t block);

class Judge {
 public:
  // Stores the result with its verdict, and revises the verdicts on the same question.
  Assessment Assess(Database& db, const LeaseRow& lease, const v1::BenchmarkResult& result);

 private:
  std::map<std::string, std::optional<v1::BenchmarkResult>> references_;  // By question.
};

}  // namespace hailstone::benchmark
