#pragma once

#include "hailstone/v1/operator.pb.h"
#include "server/core/context.h"

namespace hailstone {

// Says what the campaign waits for, if anything, in `holdup` and `handed_on_in_seconds`.
void DescribeHoldup(const Context& context, const CampaignRow& campaign, v1::Campaign& description);

}  // namespace hailstone
