#include "server/core/lease_length.h"

#include <algorithm>
#include <cmath>

namespace hailstone {

int64_t LeaseLengthMs(const Context& context, const CampaignRow& campaign, double least_rate,
                      double audit_work) {
  constexpr double kShareOfWorkDone = 1.0 / 30;
  const Policy& policy = context.policy;
  const double rate = std::max(context.live_approved_rate, least_rate);
  if (rate <= 0) return policy.lease_target_ms;
  double work = kShareOfWorkDone * campaign.work_done;
  if (campaign.work_total > 0) {
    work = std::min(work, (std::fdim(campaign.work_total, campaign.work_done) + audit_work) / 2);
  }
  const double length_ms =
      std::min(1000 * work / rate, static_cast<double>(policy.longest_lease_ms));
  return std::max(policy.lease_target_ms, static_cast<int64_t>(length_ms));
}

}  // namespace hailstone
