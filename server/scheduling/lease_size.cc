#include "server/scheduling/lease_size.h"

#include <algorithm>

#include "server/campaigns/campaigns.h"
#include "server/core/lease_length.h"

namespace hailstone::lease_size {
namespace {

// A lease is at most this many times the most that its worker has reported in one, so that
// claiming a huge rate wins nothing.
constexpr double kMaxGrowth = 256;
// The end of a block is shared out in halves, down to this part of a full lease.
constexpr double kSmallestShare = 1.0 / 8;
// A long lease takes this much more, if that spares the rest a lease of its own.
constexpr double kMostRounding = 1.25;
// The time that a long lease is given for each millisecond that it should take.
constexpr double kSlowestPace = 2;

bool HasPaceIn(const WorkerRow& worker, const BlockRow& block) {
  return worker.pace.campaign == block.campaign && worker.pace.rate > 0;
}

double MsFor(const WorkerRow& worker, const BlockRow& block, TaskRange tasks) {
  return 1000 * block.WorkOf(tasks) / worker.pace.rate;
}

int64_t LengthMs(const Context& context, const CampaignRow& campaign, const BlockRow& block,
                 const WorkerRow& worker, const offers::Offer& offer) {
  if (worker.unapproved) return context.policy.lease_target_ms;
  // The others are taken to be as large as this one.
  const double audit_work =
      offer.audit ? static_cast<double>(campaign.open_audits) * block.WorkOf(offer.tasks) : 0;
  const int64_t length_ms = LeaseLengthMs(context, campaign, worker.pace.rate, audit_work);
  const bool is_long = length_ms > context.policy.lease_target_ms &&
                       !IsOutranked(context.ledger, campaign.id, worker);
  return is_long ? length_ms : context.policy.lease_target_ms;
}

TaskRange FirstOf(TaskRange open, double tasks) {
  if (tasks >= static_cast<double>(open.size())) return open;
  return {open.first, open.first + static_cast<int64_t>(std::max(1.0, tasks))};
}

TaskRange TasksFor(const Context& context, const BlockRow& block, TaskRange open, double work) {
  if (open.end == block.tasks.end && context.live_approved_workers > 1) {
    work = std::clamp(block.WorkOf(open) / 2, work * kSmallestShare, work);
  }
  return FirstOf(open, work / block.task_work);
}

}  // namespace

Size Choose(Context& context, const CampaignRow& campaign, const BlockRow& block,
            const WorkerRow& worker, const offers::Offer& offer) {
  const int64_t due_ms = context.NewDueTime();
  const Planner& planner = campaigns::PlannerOf(context, campaign);
  if (block.task_work == 0) {
    return {FirstOf(offer.tasks, planner.TasksPerLease(context, block, worker)), due_ms};
  }
  const double first_work = planner.FirstLeaseWork(context, block);
  if (!HasPaceIn(worker, block)) return {TasksFor(context, block, offer.tasks, first_work), due_ms};

  const auto least_ms = static_cast<double>(context.policy.lease_target_ms);
  const auto length_ms = static_cast<double>(LengthMs(context, campaign, block, worker, offer));
  const double work = std::min(worker.pace.rate * length_ms / 1000,
                               std::max(first_work, worker.pace.proven_work * kMaxGrowth));
  const bool takes_all = length_ms > least_ms && block.WorkOf(offer.tasks) <= kMostRounding * work;
  const TaskRange tasks = takes_all ? offer.tasks : TasksFor(context, block, offer.tasks, work);
  // At a rate that is only claimed, one task could take any time.
  const double expected_ms = std::clamp(MsFor(worker, block, tasks), least_ms, length_ms);
  return {tasks, due_ms + static_cast<int64_t>(kSlowestPace * (expected_ms - least_ms))};
}

bool HasFarToGo(const Context& context, const CampaignRow& campaign, const LeaseRow& lease,
                const WorkerRow& worker) {
  if (LeaseLengthMs(context, campaign, worker.pace.rate) == context.policy.lease_target_ms)
    return false;
  const BlockRow block = context.ledger.coverage.Load(lease.block);
  return HasPaceIn(worker, block) &&
         MsFor(worker, block, lease.remainder()) >
             static_cast<double>(context.NewDueTime() - context.now_ms());
}

bool IsOutranked(const Ledger& ledger, CampaignId campaign, const WorkerRow& worker) {
  const CampaignId head = ledger.campaigns.Load(campaign).head;
  for (const CampaignRow& other : campaigns::InService(ledger)) {
    if (worker.focused || other.head == head) break;
    if (other.state == CampaignState::kRunning && worker.CanDo(other) &&
        !ledger.workers.HasDeclined(worker.id, other.id)) {
      return true;
    }
  }
  return false;
}

}  // namespace hailstone::lease_size
