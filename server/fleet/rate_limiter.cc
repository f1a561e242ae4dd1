#include "server/fleet/rate_limiter.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "server/ledger/failure.h"

namespace hailstone {

void RateLimiter::Charge(OwnerId owner, size_t request_bytes, int64_t wall_ms) {
  const MutexLock lock(mutex_);
  Bucket& bucket = buckets_[owner];
  // The clock may have been set back.
  const auto elapsed_ms = static_cast<double>(std::max<int64_t>(wall_ms - bucket.updated_ms, 0));
  bucket = {std::fdim(bucket.debt, rate_ * elapsed_ms / 1000), wall_ms};
  if (bucket.debt >= 2 * rate_) {
    throw Refusal(absl::ResourceExhaustedError(
        absl::StrFormat("this owner is past the limit of %g requests a second", rate_)));
  }
  bucket.debt += 1 + static_cast<double>(request_bytes) / 1024;
}

}  // namespace hailstone
