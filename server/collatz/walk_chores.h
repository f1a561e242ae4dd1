// A census's backward walk, as pieces in the ledger that the coordinator's spare cores take.
#pragma once

#include <memory>
#include <vector>

#include "server/core/context.h"

namespace hailstone::collatz {

// Has the walk go back from the roots among a block's hits. Call it before they are stored.
void AddRoots(Context& context, CampaignId campaign, const Plan& plan,
              const std::vector<HitRow>& hits);

// Null if every piece is under way.
std::shared_ptr<Chore> TakeWalkChore(Context& context, CampaignId campaign);

}  // namespace hailstone::collatz
