#include "server/scheduling/scheduler.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <limits>
#include <set>
#include <tuple>

#include "absl/strings/str_format.h"
#include "common/limits.h"
#include "server/campaigns/campaigns.h"
#include "server/fleet/quotas.h"
#include "server/fleet/workers.h"
#include "server/scheduling/intake.h"
#include "server/scheduling/lease_size.h"
#include "server/scheduling/offers.h"
#include "server/trust/hearings.h"
#include "server/trust/rechecks.h"

namespace hailstone::scheduler {
namespace {

constexpr size_t kMaxHeldIds = 256;
constexpr int kOverduePerCall = 16;
constexpr int kLapsedPerTick = 2000;
constexpr int64_t kComplaintIntervalMs = 60'000;

// The worker starts again with small leases.
void TakeBack(Context& context, LeaseId lease, LeaseEnding ending) {
  WorkerStore& workers = context.ledger.workers;
  const LeaseRow row = context.ledger.leases.Load(lease);
  WorkerRow worker = workers.Load(row.worker);
  context.Tell(
      {.kind = EventKind::kLapse,
       .message = absl::StrFormat(
           "%s %s, and its tasks of campaign %d are handed on", fleet::NameOf(worker),
           ending == LeaseEnding::kLapsed ? "let a lease lapse" : "is overdue with a lease",
           row.campaign.value),
       .campaign = row.campaign,
       .owner = row.owner});
  worker.pace.proven_work = 0;
  workers.SetPace(worker.id, worker.pace);
  hearings::EndLease(context, lease, ending, StateName(ending));
}

// The slow worker is not stopped: its late reports count for as long as it is ahead of the other.
void DuplicateOverdueWork(Context& context, const WorkerRow& asker) {
  for (const LeaseId lease :
       context.ledger.leases.Overdue(context.now_ms(), asker.id, kOverduePerCall)) {
    TakeBack(context, lease, LeaseEnding::kOverdue);
  }
}

// Returns how many leases the worker really holds, and has yet to finish.
size_t CloseLostLeases(Context& context, const WorkerRow& worker,
                       const std::set<std::string>& held) {
  size_t kept = 0;
  for (const LeaseRow& lease : context.ledger.leases.ActiveOf(worker.id)) {
    if (held.contains(lease.public_id)) {
      kept += lease.remainder().empty() ? 0 : 1;
    } else {
      hearings::EndLease(context, lease.id,
                         lease.recalled ? LeaseEnding::kWithdrawn : LeaseEnding::kLost,
                         "lost on the way");
    }
  }
  return kept;
}

v1::Lease Issue(Context& context, const CampaignRow& campaign, const WorkerRow& worker,
                const offers::Offer& offer) {
  Ledger& ledger = context.ledger;
  const Planner& planner = campaigns::PlannerOf(context, campaign);
  const BlockRow block = ledger.coverage.Load(offer.block);
  const auto [tasks, due_ms] = lease_size::Choose(context, campaign, block, worker, offer);
  v1::Lease lease;
  lease.set_id(context.RandomHex(2));
  lease.set_campaign_id(campaign.head.value);
  lease.set_kind(campaign.kind);
  lease.set_block_key(block.key);
  lease.set_first_task(tasks.first);
  lease.set_end_task(tasks.end);
  lease.set_report_interval_ms(fleet::CallIntervalMs(context));

  LeaseRow row{.public_id = lease.id(),
               .campaign = campaign.id,
               .block = block.id,
               .worker = worker.id,
               .owner = worker.owner,
               .standing = worker.standing,
               .reported = {tasks.first, tasks.first},
               .end_task = tasks.end,
               .witness_steps = planner.WriteOrder(context, block, tasks, lease),
               .is_recheck = offer.is_recheck};
  if (offer.audit) row.audit = offer.audit->audit;
  if (!block.reserved_for) row.due_ms = due_ms;
  row = ledger.leases.Open(row, context.clock.wall_seconds(), context.NewDeadline());
  if (offer.audit) {
    ledger.audits.Dequeue(offer.audit->id, tasks.end);
  } else if (offer.is_recheck) {
    rechecks::Dequeue(context, campaign.id, tasks.end);
  } else {
    ledger.coverage.Set(block, {tasks, SpanState::kLeased, row.id});
  }
  ledger.workers.MarkEmployed(worker.id);
  if (worker.stranger) ledger.coverage.MarkHadStrangers(block.id);
  if (worker.unapproved) quotas::ChargeLeaseOfUnapproved(context);
  return lease;
}

bool AsksFor(const Ledger& ledger, const CampaignRow& campaign, const WorkerRow& worker,
             const v1::AcquireRequest& request) {
  return (request.campaign_id() == 0 || std::cmp_equal(request.campaign_id(), campaign.id.value) ||
          std::cmp_equal(request.campaign_id(), campaign.head.value)) &&
         worker.CanDo(campaign) && !ledger.workers.HasDeclined(worker.id, campaign.id);
}

// An approved worker never waits for an unapproved one, whose tasks it would have to repeat anyway.
std::optional<offers::Offer> FindOrTakeOver(Context& context, const CampaignRow& campaign,
                                            const WorkerRow& worker,
                                            const std::set<std::string>& held) {
  std::optional<offers::Offer> offer = offers::Find(context, campaign, worker, held);
  if (offer || worker.unapproved) return offer;
  const std::optional<LeaseId> lease = context.ledger.leases.LowestOfUnapproved(campaign.id);
  if (!lease) return std::nullopt;
  hearings::EndLease(context, *lease, LeaseEnding::kWithdrawn, "an approved owner took it over");
  return offers::Find(context, context.ledger.campaigns.Load(campaign.id), worker, held);
}

// Puts a lease of the campaign in the response, or else what the lack of one means for the worker.
void Serve(Context& context, const CampaignRow& campaign, const WorkerRow& worker,
           const std::set<std::string>& held, v1::AcquireResponse& response) {
  const Planner& planner = campaigns::PlannerOf(context, campaign);
  const bool is_restricted = worker.unapproved && campaign.state == CampaignState::kRunning;
  const bool has_quota = is_restricted && planner.MaySuitNewcomers(context, campaign);
  if (const char* why = has_quota ? quotas::WhyWithheld(context, campaign, worker) : nullptr) {
    response.set_withheld(why);
    response.set_idle(false);
  } else if (const auto offer = FindOrTakeOver(context, campaign, worker, held)) {
    v1::Lease lease = Issue(context, campaign, worker, *offer);
    response.mutable_lease()->Swap(&lease);
  } else {
    // A campaign that could never be its own says less than one that could.
    if (has_quota || (is_restricted && response.withheld().empty())) {
      response.set_withheld(offers::WhyNoneForUnapproved(context, campaign));
    }
    response.set_idle(response.idle() && !offers::MayInherit(context, campaign, worker) &&
                      !planner.WaitsForChores(context.ledger, campaign));
  }
}

// Its present lease may open the campaign's next block, so it fetches nothing lesser meanwhile.
bool IsReservedFor(const Ledger& ledger, const CampaignRow& campaign, const WorkerRow& worker) {
  return campaign.occupies_fleet() && std::ranges::count(ledger.leases.ActiveOf(worker.id),
                                                         campaign.id, &LeaseRow::campaign) > 0;
}

uint32_t RetryAfterMs(const Context& context, const WorkerRow& worker, bool idle) {
  constexpr uint32_t kShortestMs = 250;
  const bool is_awaited = !idle && !worker.unapproved && context.live_approved_workers < 100;
  const uint32_t interval_ms = fleet::CallIntervalMs(context);
  return is_awaited ? std::min(interval_ms / 8, kShortestMs) : interval_ms;
}

// A campaign that cannot be planned is passed over, so that the others go on.
void ServeOrPassOver(Context& context, const CampaignRow& campaign,
                     const std::function<void()>& serve) {
  const absl::Status served = context.ledger.transactions.Run(/*writes=*/true, serve);
  if (served.ok()) return;
  if (absl::IsUnavailable(served) || absl::IsResourceExhausted(served)) throw Failure(served);
  if (context.now_ms() < context.next_complaint_ms) return;
  context.next_complaint_ms = context.now_ms() + kComplaintIntervalMs;
  spdlog::error("campaign {} cannot be served: {}", campaign.id.value,
                std::string(served.message()));
}

// The audits that an owner is drawn for come before the order of campaigns. Otherwise those of a
// later campaign would be left to whoever chose to go there.
void ServeInOrder(Context& context, const WorkerRow& worker, const v1::AcquireRequest& request,
                  const std::set<std::string>& held, bool is_fetching_ahead,
                  v1::AcquireResponse& response) {
  const Ledger& ledger = context.ledger;
  const std::vector<CampaignRow> in_service = campaigns::InService(ledger);
  for (size_t later = 1; later < in_service.size(); ++later) {
    const CampaignRow& campaign = in_service[later];
    const std::optional<offers::Offer> drawn = offers::FindDrawn(ledger, campaign, worker);
    if (!drawn || !AsksFor(ledger, campaign, worker, request)) continue;
    ServeOrPassOver(context, campaign,
                    [&] { *response.mutable_lease() = Issue(context, campaign, worker, *drawn); });
    if (response.has_lease()) return;
  }
  int64_t least_priority = std::numeric_limits<int64_t>::min();
  for (const CampaignRow& campaign : in_service) {
    if (campaign.priority < least_priority) return;
    if (!AsksFor(ledger, campaign, worker, request)) {
      // Strangers who could choose a campaign would make all of its first computations.
      if (!worker.stranger || !campaign.occupies_fleet()) continue;
      response.set_withheld(absl::StrFormat(
          "a self-enrolled owner takes campaigns in order, and this device passes over campaign %d",
          campaign.head.value));
      return;
    }
    ServeOrPassOver(context, campaign, [&] { Serve(context, campaign, worker, held, response); });
    if (response.has_lease()) return;
    if (is_fetching_ahead && IsReservedFor(ledger, campaign, worker)) {
      least_priority = campaign.priority;
    }
  }
}

// Among equals the shortest goes first: its chores cost the others little, and theirs could keep it
// waiting for days.
std::vector<CampaignRow> InOrderOfChores(const Context& context) {
  std::vector<CampaignRow> rows = campaigns::InService(context.ledger);
  std::erase_if(rows, [&](const CampaignRow& row) {
    return context.focus && row.id != context.focus->campaign &&
           row.head != context.focus->campaign;
  });
  std::ranges::stable_sort(rows, {}, [](const CampaignRow& row) {
    return std::tuple(-row.priority, row.head_work_total == 0, row.work_total);
  });
  return rows;
}

}  // namespace

v1::AcquireResponse Acquire(Context& context, OwnerId owner, const v1::AcquireRequest& request) {
  if (std::cmp_greater(request.held_lease_ids_size() + request.clearings_size(), kMaxHeldIds)) {
    throw Refusal(absl::InvalidArgumentError(
        absl::StrFormat("held_lease_ids and clearings are past the limit of %d", kMaxHeldIds)));
  }
  Ledger& ledger = context.ledger;
  quotas::Check(context, owner);
  v1::AcquireResponse response;
  for (const v1::ReportRequest& clearing : request.clearings()) {
    *response.add_verdicts() = intake::Clear(context, owner, clearing);
  }
  WorkerRow worker = fleet::Identify(context, owner, request.worker_id());
  if (const bool focused = request.campaign_id() != 0; focused != worker.focused) {
    ledger.workers.SetFocused(worker.id, focused);
  }
  const std::set<std::string> held_ids(request.held_lease_ids().begin(),
                                       request.held_lease_ids().end());
  const size_t held = CloseLostLeases(context, worker, held_ids);
  if (!worker.quarantined) DuplicateOverdueWork(context, worker);
  // Closing a lease may have convicted this very device.
  worker = ledger.workers.Load(worker.id);

  *response.mutable_standing() = fleet::StandingForWorker(context, worker.standing);
  response.set_new_address(ledger.settings.Load().new_address);
  response.set_idle(held == 0);
  if (!worker.quarantined && held < kMaxLeasesPerWorker) {
    const CampaignId latest = ledger.campaigns.Latest();
    ServeInOrder(context, worker, request, held_ids, held > 0, response);
    if (response.has_lease()) {
      response.clear_idle();
      response.clear_withheld();
      return response;
    }
    // A stage has begun.
    if (ledger.campaigns.Latest() != latest) response.set_idle(false);
  }
  response.set_retry_after_ms(RetryAfterMs(context, worker, response.idle()));
  return response;
}

std::shared_ptr<Chore> TakeChore(Context& context) {
  std::shared_ptr<Chore> chore;
  bool another_goes_first = false;
  for (const CampaignRow& campaign : InOrderOfChores(context)) {
    ServeOrPassOver(context, campaign, [&] {
      const Planner& planner = campaigns::PlannerOf(context, campaign);
      if (!planner.WaitsForChores(context.ledger, campaign)) return;
      hearings::Pursue(context, planner.Conclude(context, campaign));
      if (chore == nullptr) chore = planner.TakeChore(context, campaign, another_goes_first);
    });
    another_goes_first = another_goes_first || campaign.state == CampaignState::kRunning;
  }
  return chore;
}

void CloseLapsedLeases(Context& context) {
  for (const LeaseId lease : context.ledger.leases.Lapsed(context.now_ms(), kLapsedPerTick)) {
    TakeBack(context, lease, LeaseEnding::kLapsed);
  }
}

void DismissWorkersOf(Context& context, std::optional<OwnerId> owner, const std::string& note) {
  for (const LeaseId lease : context.ledger.leases.ActiveOf(owner)) {
    hearings::EndLease(context, lease, LeaseEnding::kWithdrawn, note);
  }
  context.ledger.workers.MarkAllGone(owner);
}

}  // namespace hailstone::scheduler
