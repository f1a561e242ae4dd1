// An export holds a census's roots and its answer, and not its backward walk. That is done again.
#pragma once

#include <chrono>

#include "server/coordinator.h"
#include "server/import/evidence.h"

namespace hailstone::importing {

// Does the campaign's chores on this thread, until there is none or the deadline has passed.
absl::Status WalkUntil(Coordinator& coordinator, CampaignId campaign,
                       std::chrono::steady_clock::time_point deadline);

// Holds the census's claims against as much of the walk as is done.
void CheckWalk(const Ledger& ledger, const ExportedSearch& search, CampaignId campaign);

}  // namespace hailstone::importing
