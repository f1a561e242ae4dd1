#include <algorithm>
#include <map>

#include "absl/strings/str_format.h"
#include "common/humanize.h"
#include "common/presentation/activity.h"
#include "server/campaigns/campaigns.h"
#include "server/fleet/workers.h"
#include "server/scheduling/offers.h"
#include "server/status/status.h"

namespace hailstone {
namespace {

// Past the interval at which a worker must call, with room for a slow network.
constexpr int64_t kCallsMissedToBeSilent = 4;

// The lowest lease, in the lowest block that is not searched.
std::optional<LeaseId> LowestLease(const Ledger& ledger, CampaignId campaign) {
  const std::optional<BlockRow> block = ledger.coverage.LowestUnsearched(campaign);
  return block ? ledger.leases.LowestActive(campaign, block->id) : std::nullopt;
}

void DescribeHolder(const Context& context, LeaseId id, v1::Campaign& description) {
  const LeaseRow lease = context.ledger.leases.Load(id);
  const WorkerRow worker = context.ledger.workers.Load(lease.worker);
  const TaskRange open = lease.remainder();
  std::string tasks = open.size() == 1 ? absl::StrFormat("the lowest open task, %d, is", open.first)
                                       : absl::StrFormat("the lowest open tasks, %d to %d, are",
                                                         open.first, open.end - 1);
  if (lease.audit) tasks = "an audit is";
  const int64_t silence = std::max<int64_t>(context.clock.wall_seconds() - worker.seen_at, 0);
  std::string holdup =
      absl::StrFormat("%s with %s, last heard %d s ago", tasks, fleet::NameOf(worker), silence);
  if (silence * 1000 > kCallsMissedToBeSilent * fleet::CallIntervalMs(context)) {
    const int64_t left_ms = context.ledger.leases.DeadlineMs(id) - context.clock.running_ms();
    const int64_t seconds = std::max<int64_t>(left_ms, 0) / 1000 + 1;
    description.set_handed_on_in_seconds(static_cast<uint32_t>(seconds));
    holdup += "; that work is handed on within " + HumanSeconds(static_cast<double>(seconds));
  }
  description.set_holdup(holdup);
}

const char* WhyAhead(const CampaignRow& ahead, const CampaignRow& campaign) {
  if (ahead.priority > campaign.priority) return "has a higher priority";
  if (ahead.Outranks(campaign)) return "is a benchmark";
  return ahead.head_work_total > 0 && campaign.head_work_total == 0 ? "has an end" : "is older";
}

// What each campaign waits for that is served after one with leases out.
using QueueWaits = std::map<CampaignId, std::string>;

QueueWaits DescribeQueue(const Ledger& ledger) {
  const std::vector<CampaignRow> queue = campaigns::InService(ledger);
  QueueWaits waits;
  const CampaignRow* ahead = nullptr;
  for (const CampaignRow& campaign : queue) {
    if (ahead != nullptr && ahead->head != campaign.head) {
      waits[campaign.id] = absl::StrFormat(
          "it waits behind campaign %d, which %s: `hailstone priority %d %d` puts it first",
          ahead->head.value, WhyAhead(*ahead, campaign), campaign.head.value,
          queue.front().priority + 1);
    } else if (ledger.leases.CountActive(campaign.id) > 0) {
      ahead = &campaign;
    }
  }
  return waits;
}

std::string DescribeWorkersLacked(const Context& context, const CampaignRow& campaign,
                                  Readiness readiness) {
  if (readiness == Readiness::kAble) {
    return absl::StrFormat(
        "only unapproved owners are connected, %s: `hailstone approve` one, or run a worker of "
        "your own",
        offers::OpenTasksNeedApproval(context, campaign)
            ? "and its open tasks carry no witnesses or are its walk"
            : "who get a quota of work");
  }
  if (readiness == Readiness::kApproved) {
    return "every connected worker has " + context.ledger.leases.LastDecline(campaign.id);
  }
  return "the connected workers keep to another campaign, as those of a `search` do";
}

// For a campaign whose frontiers wait for no lease in particular.
std::string DescribeLackOfLease(const Context& context, const CampaignRow& campaign,
                                const QueueWaits& waits) {
  const Ledger& ledger = context.ledger;
  if (campaign.state == CampaignState::kDone) {
    return absl::StrFormat("verification waits for another owner's audits: %d to go",
                           campaign.open_audits);
  }
  const Readiness readiness = ledger.workers.ReadinessFor(context.clock.live_since_ms(), campaign);
  if (readiness == Readiness::kNone) return "no worker that can do it is connected";
  if (readiness >= Readiness::kApproved && ledger.leases.CountActive(campaign.id) > 0) {
    return "the workers are busy with later blocks";
  }
  if (readiness < Readiness::kFree) return DescribeWorkersLacked(context, campaign, readiness);
  const auto wait = waits.find(campaign.id);
  return wait == waits.end() ? "it goes to the next worker that asks for a lease" : wait->second;
}

bool LacksAuditor(const Context& context, const CampaignRow& campaign) {
  if (campaign.stopped() || campaign.open_audits == 0) return false;
  const std::optional<OwnerId> audited = context.ledger.audits.OwnerOfLowestQueued(campaign.id);
  return audited && !fleet::HasWorkerFor(context, campaign, {.owner = audited});
}

void DescribeHoldup(const Context& context, const CampaignRow& campaign, const QueueWaits& waits,
                    v1::Campaign& description) {
  if (campaign.state == CampaignState::kRunning && context.clock.is_stopped()) {
    return description.set_holdup(
        "no coordinator is running: start `hailstone serve`, or `search` again");
  }
  if (!description.holdup().empty()) return;
  if (campaign.state == CampaignState::kPaused) return description.set_holdup("it is paused");
  if (campaign.state == CampaignState::kCancelled ||
      (campaign.state == CampaignState::kDone && campaign.open_audits == 0)) {
    return;
  }
  std::optional<LeaseId> awaited = LowestLease(context.ledger, campaign.id);
  if (!awaited) awaited = context.ledger.leases.QuietestAudit(campaign.id);
  if (awaited) return DescribeHolder(context, *awaited, description);
  description.set_holdup(DescribeLackOfLease(context, campaign, waits));
}

}  // namespace

void DescribeHoldups(const Context& context, v1::StatusResponse& status) {
  const QueueWaits waits = DescribeQueue(context.ledger);
  for (v1::Campaign& description : *status.mutable_campaigns()) {
    const CampaignId id{static_cast<int64_t>(description.id())};
    const CampaignRow campaign = context.ledger.campaigns.Load(id);
    DescribeHoldup(context, campaign, waits, description);
    description.set_lacks_auditor(LacksAuditor(context, campaign));
  }
}

void DescribeStoppedVerification(v1::StatusResponse& status) {
  for (v1::Campaign& campaign : *status.mutable_campaigns()) {
    if (!campaign.lacks_auditor() || ActivityOf(campaign, status) != "running" ||
        !campaign.collatz().refuted_by().empty()) {
      continue;
    }
    campaign.set_holdup(
        "verification has stopped: it needs audits by a second owner, and no other approved owner "
        "is connected");
  }
}

}  // namespace hailstone
