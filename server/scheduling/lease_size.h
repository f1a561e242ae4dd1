// How much work a lease holds, and how long it may take.
#pragma once

#include <cstdint>

#include "server/core/context.h"
#include "server/scheduling/offers.h"

namespace hailstone::lease_size {

struct Size {
  TaskRange tasks;  // The first of those on offer.
  int64_t due_ms = 0;
};

Size Choose(Context& context, const CampaignRow& campaign, const BlockRow& block,
            const WorkerRow& worker, const offers::Offer& offer);

// Whether it is a long lease, with more left than one of the least length is given time for.
bool HasFarToGo(const Context& context, const CampaignRow& campaign, const LeaseRow& lease,
                const WorkerRow& worker);

// Whether the worker would look for its next lease in another running campaign first.
bool IsOutranked(const Ledger& ledger, CampaignId campaign, const WorkerRow& worker);

}  // namespace hailstone::lease_size
