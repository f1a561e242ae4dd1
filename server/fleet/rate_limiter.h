#pragma once

#include <cstdint>
#include <map>

#include "common/mutex.h"
#include "server/ledger/ids.h"

namespace hailstone {

// A token bucket for each owner, two seconds deep. Thread-safe.
class RateLimiter {
 public:
  explicit RateLimiter(double requests_per_second) : rate_(requests_per_second) {}

  // A request counts once, and once more for each KiB, since checking it costs by its length.
  // Throws a Refusal that is worth retrying if the owner is past its limit.
  void Charge(OwnerId owner, size_t request_bytes, int64_t wall_ms);

 private:
  struct Bucket {
    double debt = 0;
    int64_t updated_ms = 0;
  };

  const double rate_;
  Mutex mutex_;
  std::map<OwnerId, Bucket> buckets_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hailstone
