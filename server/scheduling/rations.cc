#include "server/scheduling/rations.h"

#include <algorithm>
#include <cmath>

namespace hailstone::rations {
namespace {

// A new device takes several short leases before its first long one.
constexpr double kLeastBurst = 128;

double LeasesPerLength(const Context& context) {
  return context.policy.unapproved_leases_per_auditor *
         static_cast<double>(std::max<int64_t>(context.live_approved_workers, 1));
}

double& LeasesOwed(Context& context) {
  Ration& ration = context.ration;
  const double lengths = static_cast<double>(context.now_ms() - ration.as_of_ms) /
                         static_cast<double>(context.policy.lease_target_ms);
  ration = {std::fdim(ration.leases_owed, lengths * LeasesPerLength(context)), context.now_ms()};
  return ration.leases_owed;
}

}  // namespace

const char* WhyWithheld(Context& context, const CampaignRow& campaign, const WorkerRow& worker) {
  if (campaign.open_audits >= context.policy.max_audit_backlog) {
    return "too much work already waits for an approved owner's audit";
  }
  // A device whose work has passed its audits is served before a crowd of new names.
  const bool has_proved_itself = context.ledger.standings.Load(worker.standing).confirmed_leases >=
                                 context.policy.probation_leases;
  const double burst = std::max(kLeastBurst, LeasesPerLength(context));
  if (LeasesOwed(context) < (has_proved_itself ? 2 : 1) * burst) return nullptr;
  return "unapproved owners have all the leases that the approved ones can audit";
}

void Charge(Context& context) { ++LeasesOwed(context); }

}  // namespace hailstone::rations
