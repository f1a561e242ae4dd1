// The workers: who they are, when they were last heard, and how often they should call.
#pragma once

#include <string>

#include "hailstone/v1/operator.pb.h"
#include "server/core/context.h"

namespace hailstone::fleet {

// Returns the worker's standing.
StandingId Register(Context& context, OwnerId owner, const v1::HelloRequest& request);

// Notes the contact too.
WorkerRow Identify(Context& context, OwnerId owner, const std::string& public_id);
void NoteContact(Context& context, const WorkerRow& worker);

// Once a second: counts the live workers, sets how often they should call, and drops those that
// never had a lease and have been silent for a day.
void SurveyFleet(Context& context);
uint32_t CallIntervalMs(const Context& context);

// Whether a live worker in good standing, other than those excluded, can do the campaign.
bool HasWorkerFor(const Context& context, const CampaignRow& campaign,
                  const WorkerStore::Excluded& excluded = {});

v1::WorkersResponse List(const Context& context, const v1::WorkersRequest& request);
v1::Worker Describe(const Context& context, WorkerId worker);

}  // namespace hailstone::fleet
