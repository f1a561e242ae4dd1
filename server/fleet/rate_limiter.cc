#include "server/fleet/rate_limiter.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "server/ledger/failure.h"

namespace hailstone {

void RateLimits::Charge(const OwnerRow& owner, size_t request_bytes, int64_t wall_ms) {
  ChargeBucket(owner.id, owner.unapproved ? rate_ / 20 : rate_, request_bytes, wall_ms);
  if (owner.unapproved) ChargeStranger(request_bytes, wall_ms);
}

void RateLimits::ChargeStranger(size_t request_bytes, int64_t wall_ms) {
  ChargeBucket(OwnerId{}, rate_, request_bytes, wall_ms);
}

void RateLimits::ChargeBucket(OwnerId owner, double rate, size_t request_bytes, int64_t wall_ms) {
  const MutexLock lock(mutex_);
  Bucket& bucket = buckets_[owner];
  // The clock may have been set back.
  const auto elapsed_ms = static_cast<double>(std::max<int64_t>(wall_ms - bucket.updated_ms, 0));
  bucket = {std::fdim(bucket.debt, rate * elapsed_ms / 1000), wall_ms};
  if (bucket.debt >= 2 * rate) {
    throw Refusal(absl::ResourceExhaustedError(
        absl::StrFormat("%s past the limit of %g requests a second",
                        owner == OwnerId{} ? "the unapproved owners are" : "this owner is", rate)));
  }
  bucket.debt += 1 + static_cast<double>(request_bytes) / 1024;
}

}  // namespace hailstone
