// Finds the lowest work of a campaign that a given worker may have.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "server/context.h"
#include "server/rows.h"

namespace hailstone::offers {

struct Offer {
  int64_t block = 0;
  Uint128 position = 0;
  TaskRange tasks;
  int64_t audit = 0;
  int64_t queued_piece = 0;
};

// `held` is the ids of the leases that the worker is still working on.
std::optional<Offer> Find(Context& context, const CampaignRow& campaign, const WorkerRow& worker,
                          const std::set<std::string>& held);

// Whether work that is not on offer now may yet come to this worker.
bool MayInherit(Context& context, const CampaignRow& campaign, const WorkerRow& worker);

}  // namespace hailstone::offers
