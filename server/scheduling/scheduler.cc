#include "server/scheduling/scheduler.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_format.h"
#include "common/limits.h"
#include "server/campaigns.h"
#include "server/churn.h"
#include "server/fleet.h"
#include "server/scheduling/leases.h"
#include "server/scheduling/offers.h"
#include "server/scheduling/spans.h"
#include "server/trust/audits.h"
#include "server/trust/referee.h"

namespace hailstone::scheduler {
namespace {

// A lease is at most this many times the most that its worker has reported in one, so that
// claiming a huge rate wins nothing.
constexpr double kMaxGrowth = 256;
// The end of a block is shared out in halves, down to this part of a full lease.
constexpr double kSmallestShare = 1.0 / 8;
constexpr size_t kMaxHeldIds = 256;

void TakeBack(Context& context, int64_t lease, const char* note) {
  context.db.Run(
      "UPDATE workers SET proven_work = 0 WHERE id = (SELECT worker FROM leases WHERE id = ?)",
      {lease});
  referee::Close(context, lease, note);
}

// The slow worker is not stopped: its late reports count for as long as it is ahead of the other.
void DuplicateOverdueWork(Context& context, const WorkerRow& asker) {
  for (const int64_t lease : context.db.Ints(
           "SELECT id FROM leases INDEXED BY active_by_due WHERE state = 'active' AND due_ms < ? "
           "AND worker <> ? LIMIT 16",
           {context.clock.now_ms(), asker.id})) {
    TakeBack(context, lease, "overdue");
  }
}

// Returns how many leases the worker really holds.
size_t CloseLostLeases(Context& context, const WorkerRow& worker,
                       const v1::AcquireRequest& request) {
  const auto& held = request.held_lease_ids();
  size_t kept = 0;
  for (const LeaseRow& lease : leases::ActiveOf(context, worker.id)) {
    if (std::find(held.begin(), held.end(), lease.public_id) != held.end()) {
      ++kept;
    } else {
      referee::Close(context, lease.id, "lost on the way");
    }
  }
  return kept;
}

TaskRange SizeLease(Context& context, const BlockRow& block, TaskRange open,
                    const WorkerRow& worker) {
  if (block.task_work == 0) return open;
  double work = campaigns::PlannerOf(context, block.campaign).FirstLeaseWork(block);
  if (worker.campaign == block.campaign && worker.rate > 0) {
    work = std::min(worker.rate * static_cast<double>(context.policy.lease_target_ms) / 1000,
                    std::max(work, worker.proven_work * kMaxGrowth));
  }
  if (open.end == block.tasks.end && context.live_workers > 1) {
    work = std::clamp(block.WorkOf(open) / 2, work * kSmallestShare, work);
  }
  const double tasks = std::max(1.0, work / block.task_work);
  if (tasks >= static_cast<double>(open.size())) return open;
  return {open.first, open.first + static_cast<int64_t>(tasks)};
}

v1::Lease Issue(Context& context, const CampaignRow& campaign, const WorkerRow& worker,
                const offers::Offer& offer) {
  const BlockRow block = spans::LoadBlock(context, offer.block);
  const TaskRange tasks = SizeLease(context, block, offer.tasks, worker);
  v1::Lease lease;
  lease.set_id(context.RandomHex(2));
  lease.set_campaign_id(campaign.id);
  lease.set_kind(campaign.kind);
  lease.set_block_key(block.key);
  lease.set_first_task(tasks.first);
  lease.set_end_task(tasks.end);
  lease.set_report_interval_ms(fleet::CallIntervalMs(context));

  LeaseRow row;
  row.public_id = lease.id();
  row.campaign = campaign.id;
  row.block = block.id;
  row.worker = worker.id;
  row.owner = worker.owner;
  row.standing = worker.standing;
  row.audit = offer.audit;
  row.reported = {tasks.first, tasks.first};
  row.end_task = tasks.end;
  row.terms = campaigns::PlannerOf(context, campaign).WriteOrder(block, tasks, lease);
  if (block.for_worker == 0) row.due_ms = leases::NewDueTime(context);
  const int64_t id = leases::Open(context, row).id;
  if (offer.audit != 0) {
    audits::Dequeue(context, offer.queued_piece, tasks.end);
  } else {
    spans::Set(context, block, tasks, SpanState::kLeased, id);
  }
  context.db.Run("UPDATE workers SET employed = 1 WHERE id = ? AND NOT employed", {worker.id});
  return lease;
}

bool MayServe(Context& context, const CampaignRow& campaign, const WorkerRow& worker,
              const v1::AcquireRequest& request) {
  return (request.campaign_id() == 0 || std::cmp_equal(request.campaign_id(), campaign.id)) &&
         worker.Does(campaign.kind) &&
         !context.db.Exists("SELECT 1 FROM declines WHERE worker = ? AND campaign = ?",
                            {worker.id, campaign.id});
}

}  // namespace

v1::AcquireResponse Acquire(Context& context, int64_t owner, const v1::AcquireRequest& request) {
  if (std::cmp_greater(request.held_lease_ids_size(), kMaxHeldIds)) {
    throw Failure(absl::InvalidArgumentError(
        absl::StrFormat("held_lease_ids is past the limit of %d", kMaxHeldIds)));
  }
  churn::CheckAllowance(context, owner);
  const int64_t worker_id = fleet::Identify(context, owner, request.worker_id()).id;
  context.db.Run("UPDATE workers SET focused = ?1 WHERE id = ?2 AND focused <> ?1",
                 {request.campaign_id() != 0, worker_id});
  WorkerRow worker = fleet::Load(context, worker_id);
  const size_t held = CloseLostLeases(context, worker, request);
  if (!worker.quarantined) DuplicateOverdueWork(context, worker);
  // Closing a lease may have convicted this very device.
  worker = fleet::Load(context, worker_id);

  v1::AcquireResponse response;
  *response.mutable_standing() = fleet::DescribeStanding(context, worker.standing);
  bool idle = held == 0;
  if (!worker.quarantined && held < kMaxLeasesPerWorker) {
    const std::set<std::string> held_ids(request.held_lease_ids().begin(),
                                         request.held_lease_ids().end());
    for (const CampaignRow& campaign : campaigns::InService(context)) {
      if (!MayServe(context, campaign, worker, request)) continue;
      if (const auto offer = offers::Find(context, campaign, worker, held_ids)) {
        *response.mutable_lease() = Issue(context, campaign, worker, *offer);
        return response;
      }
      idle = idle && !offers::MayInherit(context, campaign, worker);
    }
  }
  response.set_idle(idle);
  const bool small_fleet = context.live_workers < 100;
  response.set_retry_after_ms(fleet::CallIntervalMs(context) / (small_fleet && !idle ? 8 : 1));
  return response;
}

void CloseLapsedLeases(Context& context) {
  for (const int64_t lease : context.db.Ints(
           "SELECT id FROM leases WHERE state = 'active' AND deadline_ms < ? LIMIT 2000",
           {context.clock.now_ms()})) {
    TakeBack(context, lease, "lapsed");
  }
}

void DismissWorkersOf(Context& context, int64_t owner, const std::string& note) {
  for (const int64_t lease : context.db.Ints("SELECT id FROM leases INDEXED BY active_by_worker "
                                             "WHERE state = 'active' AND ? IN (0, owner)",
                                             {owner})) {
    referee::Close(context, lease, note);
  }
  context.db.Run("UPDATE workers SET seen_ms = NULL WHERE ? IN (0, owner) AND seen_ms IS NOT NULL",
                 {owner});
}

}  // namespace hailstone::scheduler
