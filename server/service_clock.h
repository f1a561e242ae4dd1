// Service time runs only while a coordinator does, and never jumps, so neither downtime nor a
// change to the system's clock can lapse a lease.
#pragma once

#include <cstdint>

#include "server/ledger/database.h"

namespace hailstone {

class ServiceClock {
 public:
  // For the serving process.
  void Advance(int64_t wall_ms);
  // For any other, and for the serving one as it starts.
  void Load(Database& database, int64_t wall_ms);
  void Store(Database& database) const;

  int64_t now_ms() const { return service_ms_; }
  int64_t wall_seconds() const { return wall_ms_ / 1000; }
  // A worker last heard after this service time is live.
  int64_t live_since_ms() const;

 private:
  int64_t service_ms_ = 0;
  int64_t wall_ms_ = 0;
  int64_t stale_ms_ = 0;  // How long ago the loaded time was stored.
};

}  // namespace hailstone
