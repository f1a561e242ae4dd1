// What is left of a census's walk is pieces in the ledger. The coordinator's spare cores walk the
// short ones, and cut the long ones into blocks for devices.
#pragma once

#include <memory>
#include <set>
#include <vector>

#include "common/census/walk_sizes.h"
#include "server/core/planner.h"

namespace hailstone::collatz {

// Brings the frontier back to `limit`, and keeps it there until all that is left is walked.
void HoldWalk(Ledger& ledger, CampaignId campaign, Uint128 limit);

// Has the walk go back from those of the bases that it has not been started from.
void AddBases(Context& context, CampaignId campaign, Uint128 holds, const std::set<Branch>& bases);

// Has the walk go back from the roots among a block's hits. Call it before they are stored.
void AddRoots(Context& context, CampaignId campaign, const Plan& plan,
              const std::vector<HitRow>& hits);

// Keeps what a part of the walk that holds the frontier at `holds` has found.
void AddLongRunners(Context& context, CampaignId campaign, Uint128 holds,
                    const LeastStarts& runners, uint64_t forks);

// Null if every piece is under way, or waits for the devices.
std::shared_ptr<Chore> TakeWalkChore(Context& context, const CampaignRow& campaign, bool brief);

}  // namespace hailstone::collatz
