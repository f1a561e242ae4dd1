// Anyone can make many unapproved owners, so what they may cost is limited for all of them
// together. Each of their leases costs an approved worker one lease more: its audit, or the tasks
// that it left. So they are issued no faster than the approved workers can take that in passing.
#pragma once

#include "server/core/context.h"

namespace hailstone::rations {

// Why an unapproved worker may have no lease of the campaign now, or null if it may.
const char* WhyWithheld(Context& context, const CampaignRow& campaign, const WorkerRow& worker);

// For each lease that one is given.
void Charge(Context& context);

}  // namespace hailstone::rations
