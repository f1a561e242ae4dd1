// How long a campaign's leases last. Each lease costs the ledger and the checker about the same, so
// it is long ones that let a search go on for years.
#pragma once

#include <cstdint>

#include "server/core/context.h"

namespace hailstone {

// The policy's target at least, and its longest lease at most. Between them, it is a small share of
// the time that the fleet has put into the campaign, so that the frontiers lag little. It is also
// at most half of the time that is left, so that the devices finish together.
//
// `audit_work` is also left to do. The fleet is at least as fast as `least_rate`.
int64_t LeaseLengthMs(const Context& context, const CampaignRow& campaign, double least_rate = 0,
                      double audit_work = 0);

}  // namespace hailstone
