#include "server/fleet/churn.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace hailstone::churn {
namespace {

// So many at once, and then one each `charge_ms`.
struct Allowance {
  int64_t burst = 0;
  int64_t charge_ms = 0;
  const char* period = "";
};

// Two allowances are shared, under ids that no owner has.
constexpr OwnerId kAllUnapproved = {};
constexpr OwnerId kNewsOfUnapproved = {-1};

Allowance AllowanceOf(const Context& context, OwnerId owner) {
  // Enough for all of an owner's workers to start, drop two leases each, and start again.
  if (owner > kAllUnapproved && context.ledger.owners.Load(owner).unapproved) {
    return {4 * context.policy.max_workers_per_unapproved_owner, 60'000, "minute"};
  }
  return {4 * context.policy.max_workers_per_owner, 1000, "second"};
}

bool IsSpent(Context& context, OwnerId owner) {
  const int64_t owed_ms = context.churn_paid_off_ms[owner] - context.now_ms();
  if (owed_ms <= 0) return false;
  const Allowance allowance = AllowanceOf(context, owner);
  return owed_ms >= allowance.burst * allowance.charge_ms;
}

}  // namespace

void Charge(Context& context, OwnerId owner) {
  int64_t& paid_off_ms = context.churn_paid_off_ms[owner];
  paid_off_ms = std::max(paid_off_ms, context.now_ms()) + AllowanceOf(context, owner).charge_ms;
}

void CheckAllowance(Context& context, OwnerId owner) {
  if (!IsSpent(context, owner)) return;
  const auto [burst, charge_ms, period] = AllowanceOf(context, owner);
  throw Refusal(absl::ResourceExhaustedError(absl::StrFormat(
      "%s past the limit on new workers and unfinished leases: %d, and then one a %s",
      owner == kAllUnapproved ? "the unapproved owners are" : "this owner is", burst, period)));
}

void ChargeNewWorker(Context& context, OwnerId owner) {
  CheckAllowance(context, owner);
  if (context.ledger.owners.Load(owner).unapproved) {
    CheckAllowance(context, kAllUnapproved);
    Charge(context, kAllUnapproved);
  }
  Charge(context, owner);
}

bool ChargeNewsOfUnapproved(Context& context) {
  if (IsSpent(context, kNewsOfUnapproved)) return false;
  Charge(context, kNewsOfUnapproved);
  return true;
}

}  // namespace hailstone::churn
