#include "server/fleet/churn.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace hailstone::churn {
namespace {

constexpr int64_t kChargeMs = 1000;

}  // namespace

void Charge(Context& context, OwnerId owner) {
  int64_t& paid_off_ms = context.churn_paid_off_ms[owner];
  paid_off_ms = std::max(paid_off_ms, context.now_ms()) + kChargeMs;
}

void CheckAllowance(Context& context, OwnerId owner) {
  // Enough for all of an owner's workers to start, drop two leases each, and start again.
  const int64_t burst = 4 * context.policy.max_workers_per_owner;
  if (context.churn_paid_off_ms[owner] - context.now_ms() < burst * kChargeMs) return;
  throw Refusal(absl::ResourceExhaustedError(
      absl::StrFormat("this owner is past the limit on new workers and unfinished leases: %d, and "
                      "then one a second",
                      burst)));
}

}  // namespace hailstone::churn
