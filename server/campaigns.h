// A campaign's life: running until its planner finds it complete, unless an operator steps in.
#pragma once

#include <string>
#include <vector>

#include "hailstone/v1/operator.pb.h"
#include "server/context.h"
#include "server/planner.h"
#include "server/rows.h"

namespace hailstone::campaigns {

// `work_total` is 0 if there is no end. A higher priority goes first.
int64_t Create(Context& context, const v1::SubmitRequest& request, const std::string& kind,
               int64_t priority, double work_total);

// Refuses an unknown id as bad input.
CampaignRow Load(Context& context, int64_t campaign);
v1::Job LoadJob(Context& context, int64_t campaign);
Planner& PlannerOf(Context& context, const CampaignRow& campaign);
Planner& PlannerOf(Context& context, int64_t campaign);

// Those with work or audits to give, in the order that they are served.
std::vector<CampaignRow> InService(Context& context);

// Moves a campaign between running and done, as its coverage now stands.
void Refresh(Context& context, int64_t campaign);
void RefreshRunning(Context& context);

void Control(Context& context, const v1::ControlRequest& request);

}  // namespace hailstone::campaigns
