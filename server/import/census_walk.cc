#include "server/import/census_walk.h"

#include <algorithm>

#include "server/campaigns/campaigns.h"
#include "server/collatz/census_campaign.h"
#include "server/trust/hearings.h"

namespace hailstone::importing {
namespace {

// The estimate holds only for curves like those that the program chooses.
constexpr double kMostForksPerEstimate = 100;
constexpr double kForksNeverDoubted = 1e9;

}  // namespace

absl::Status WalkUntil(Coordinator& coordinator, CampaignId campaign,
                       std::chrono::steady_clock::time_point deadline) {
  const Chore::Calls calls{.stop = [&] { return std::chrono::steady_clock::now() >= deadline; },
                           .share = [] { return false; }};
  while (!calls.stop()) {
    std::shared_ptr<Chore> chore;
    RETURN_IF_ERROR(coordinator.Change([&](Context& context) {
      const CampaignRow row = context.ledger.campaigns.Load(campaign);
      const Planner& planner = campaigns::PlannerOf(context, row);
      if (row.stopped() || !planner.WaitsForChores(context.ledger, row)) return;
      hearings::Pursue(context, planner.Conclude(context, row));
      chore = planner.TakeChore(context, row);
    }));
    if (chore == nullptr) break;
    chore->Run(calls);
    RETURN_IF_ERROR(coordinator.FinishChore(*chore));
  }
  return absl::OkStatus();
}

void CheckWalk(const Ledger& ledger, const ExportedSearch& search, CampaignId campaign) {
  const collatz::RangeSearch entered = collatz::LoadSearch(ledger, campaign);
  const CensusRow row = ledger.censuses.Load(campaign).value();
  for (const collatz::Stair& start :
       AnswerAmong(entered, ledger.censuses.Least(campaign), search.searched_to)) {
    if (!std::ranges::binary_search(search.hits, start.n, {}, &HitRow::n)) {
      Reject(search, "a repeat of the walk beats its answer with " + ToDecimal(start.n));
    }
  }
  if (row.forks > kForksNeverDoubted + kMostForksPerEstimate * EstimateForks(row.census)) {
    Reject(search, "its curve is so low that the backward walk would not end");
  }
  const bool is_walked = !ledger.censuses.HeldAt(campaign);
  if (BlocksSearchedTo(ledger, entered) < search.searched_to ||
      (is_walked && row.settled_to < search.searched_to)) {
    Reject(search, "its curve is too high, or a root is lost, from " + ToDecimal(row.settled_to));
  }
}

}  // namespace hailstone::importing
