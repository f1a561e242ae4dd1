// What the dashboard shows, cut to a size that does not grow with the fleet or the ledger.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "rpc/api.h"

namespace hailstone {

struct Overview {
  v1::StatusResponse status;  // With its history.
  std::vector<v1::Worker> workers;
  std::map<uint64_t, std::vector<v1::Record>> records;  // Of the newest record searches, by id.
  std::vector<v1::Result> benchmarks;                   // Of the newest benchmark campaigns.
};

absl::StatusOr<Overview> ReadOverview(OperatorApi& api);

// At most 100: the live before the absent, and the fast before the slow.
absl::StatusOr<std::vector<v1::Worker>> ReadLeadingWorkers(OperatorApi& api);

}  // namespace hailstone
