// The blocks of a census's walk that devices do. They are leased and audited like any other. Their
// tasks cover no numbers, so they earn no credit.
#pragma once

#include "common/census/walk_plan.h"
#include "server/core/planner.h"

namespace hailstone::collatz {

// With all its tasks open. The frontier does not pass `holds` until they are done.
void AddWalkBlock(Context& context, CampaignId campaign, Uint128 holds, const WalkBlock& walk);

// How many of the block's tasks make a lease for that worker.
double WalkTasksPerLease(const Context& context, const BlockRow& block, WorkerId worker);

// A walk has no rules, so the step that this returns is the least number of halvings.
uint32_t WriteWalkOrder(const Context& context, const BlockRow& block, TaskRange tasks,
                        v1::Lease& lease);

struct WalkRepeats {
  double forks = 0;  // Roughly, in all the census's walks so far.
  double share_computed_twice = 1;
  double share_untrusted_once = 0;
};

WalkRepeats RepeatsOfWalk(const Ledger& ledger, CampaignId campaign);

}  // namespace hailstone::collatz
