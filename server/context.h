#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "server/ledger/database.h"
#include "server/planner.h"
#include "server/policy.h"
#include "server/service_clock.h"

namespace hailstone {

// What every part of the coordinator works with. The parts are plain functions over it, since
// their state is in the ledger.
struct Context {
  Database& db;
  Policy policy;
  std::function<uint64_t()> random;
  ServiceClock clock = {};
  std::map<int64_t, std::unique_ptr<Planner>> planners =
      {};                    // By the job's field number in v1::Job.
  int64_t live_workers = 0;  // As of the last tick.
  // By owner: see server/churn.h.
  std::map<int64_t, int64_t> churn_paid_off_ms = {};

  std::string RandomHex(int words) const;
  bool Chance(double probability) const;
};

}  // namespace hailstone
