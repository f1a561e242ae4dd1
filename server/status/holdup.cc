#include "server/status/holdup.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "server/campaigns/campaigns.h"
#include "server/fleet/workers.h"

namespace hailstone {
namespace {

// The holder of the lowest lease, in the lowest block that is not searched.
std::optional<std::string> DescribeLowestLease(const Context& context, CampaignId campaign) {
  const Ledger& ledger = context.ledger;
  const std::optional<BlockRow> block = ledger.coverage.LowestUnsearched(campaign);
  const auto lowest = block ? ledger.leases.LowestActive(campaign, block->id) : std::nullopt;
  if (!lowest) return std::nullopt;
  const LeaseRow lease = ledger.leases.Load(*lowest);
  const WorkerRow worker = ledger.workers.Load(lease.worker);
  const TaskRange open = lease.remainder();
  const std::string tasks = open.size() == 1
                                ? absl::StrFormat("task, %d, is", open.first)
                                : absl::StrFormat("tasks, %d to %d, are", open.first, open.end - 1);
  return absl::StrFormat("the lowest open %s with %s, last heard %d s ago", tasks,
                         fleet::NameOf(worker),
                         std::max<int64_t>(context.clock.wall_seconds() - worker.seen_at, 0));
}

const char* WhyAhead(const CampaignRow& ahead, const CampaignRow& campaign) {
  if (ahead.priority > campaign.priority) return "has a higher priority";
  if (ahead.Outranks(campaign)) return "is a benchmark";
  return ahead.work_total > 0 && campaign.work_total == 0 ? "has an end" : "is older";
}

// For a running campaign with no lease, which some worker is free to take.
std::string DescribeQueue(const Ledger& ledger, const CampaignRow& campaign) {
  const std::vector<CampaignRow> queue = campaigns::InService(ledger);
  for (const CampaignRow& ahead : queue) {
    if (ahead.id == campaign.id) break;
    if (ledger.leases.CountActive(ahead.id) == 0) continue;
    return absl::StrFormat(
        "it waits behind campaign %d, which %s: `hailstone priority %d %d` puts it first",
        ahead.id.value, WhyAhead(ahead, campaign), campaign.id.value, queue.front().priority + 1);
  }
  return "it goes to the next worker that asks for a lease";
}

std::string DescribeWorkersLacked(const Ledger& ledger, const CampaignRow& campaign,
                                  const AbleWorkers& able) {
  if (able.approved == 0) {
    return "only unapproved owners are connected, who get a ration of work with witnesses: "
           "`hailstone approve` one, or run a worker of your own";
  }
  if (able.willing == 0) {
    return "every connected worker has " + ledger.leases.LastDecline(campaign.id);
  }
  return "the connected workers keep to another campaign, as those of a `search` do";
}

}  // namespace

std::string DescribeHoldup(const Context& context, const CampaignRow& campaign) {
  const Ledger& ledger = context.ledger;
  switch (campaign.state) {
    case CampaignState::kPaused:
      return "it is paused";
    case CampaignState::kCancelled:
      return "";
    case CampaignState::kDone:
      if (campaign.open_audits == 0) return "";
      return absl::StrFormat("verification waits for another owner's audits: %d to go",
                             campaign.open_audits);
    case CampaignState::kRunning:
      break;
  }
  const AbleWorkers able = ledger.workers.CountAble(context.clock.live_since_ms(), campaign);
  if (able.all == 0) return "no worker that can do it is connected";
  if (const auto lowest = DescribeLowestLease(context, campaign.id)) return *lowest;
  if (able.approved > 0 && ledger.leases.CountActive(campaign.id) > 0) {
    return "the workers are busy with audits or later blocks";
  }
  return able.free == 0 ? DescribeWorkersLacked(ledger, campaign, able)
                        : DescribeQueue(ledger, campaign);
}

}  // namespace hailstone
