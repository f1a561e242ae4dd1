#include "server/collatz/walk_leases.h"

#include <algorithm>

#include "server/collatz/range_search.h"

namespace hailstone::collatz {
namespace {

// The frontier waits for the whole walk, and its tasks are uneven, so its leases are short.
constexpr double kShareOfALeaseLength = 0.25;

}  // namespace

void AddWalkBlock(Context& context, CampaignId campaign, Uint128 holds, const WalkBlock& walk) {
  const auto tasks = static_cast<int64_t>(walk.TaskCount());
  const BlockId id = context.ledger.coverage.Add({.campaign = campaign,
                                                  .position = holds,
                                                  .key = context.RandomHex(1),
                                                  .tasks = {0, tasks},
                                                  .is_walk = true});
  context.ledger.walks.AddPlan(id, ToProto(walk.plan));
}

double WalkTasksPerLease(const Context& context, const BlockRow& block, WorkerId worker) {
  const double seconds =
      kShareOfALeaseLength * static_cast<double>(context.policy.lease_target_ms) / 1000;
  // A lease of few forks is mostly waiting, and understates the rate.
  return std::max(context.ledger.workers.ForkRate(worker) * seconds,
                  context.policy.first_lease_forks) /
         context.ledger.walks.TaskForks(block.id);
}

uint32_t WriteWalkOrder(const Context& context, const BlockRow& block, TaskRange tasks,
                        v1::Lease& lease) {
  const v1::WalkPlan& plan = *lease.mutable_walk() = context.ledger.walks.LoadPlan(block.id);
  const bool lists_witnesses =
      EndOfHead(context.ledger, block.campaign) > context.policy.witness_limits.past;
  // Most tasks are far shorter than the mean. This only spares the device's first launches.
  constexpr double kLeastShareOfMean = 0x1p-12;
  const double forks = kLeastShareOfMean * plan.task_forks() * static_cast<double>(tasks.size());
  lease.set_halvings(lists_witnesses ? HalvingsFor(forks, kWitnessesPerLease) : kNoSample);
  return lease.halvings();
}

WalkRepeats RepeatsOfWalk(const Ledger& ledger, CampaignId campaign) {
  const LeasedForks leased = ledger.walks.ForksOf(campaign);
  const double forks = ledger.censuses.OwnForks(campaign) + leased.reported;
  if (forks <= 0) return {};
  return {forks, std::min(leased.confirmed / forks, 1.0), std::min(leased.spared / forks, 1.0)};
}

}  // namespace hailstone::collatz
