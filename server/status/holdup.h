#pragma once

#include <string>

#include "server/core/context.h"

namespace hailstone {

// What the campaign waits for, in a sentence. Empty if it waits for nothing.
std::string DescribeHoldup(const Context& context, const CampaignRow& campaign);

}  // namespace hailstone
