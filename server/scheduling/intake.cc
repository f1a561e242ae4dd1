#include "server/scheduling/intake.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "common/limits.h"
#include "server/campaigns.h"
#include "server/churn.h"
#include "server/fleet.h"
#include "server/scheduling/leases.h"
#include "server/scheduling/spans.h"
#include "server/trust/audits.h"
#include "server/trust/referee.h"
#include "server/trust/sanctions.h"

namespace hailstone::intake {
namespace {

constexpr int kMaxRenewals = 256;
constexpr double kMaxStageSeconds = 1e7;
// Keeps a rate finite whatever time is claimed.
constexpr double kShortestWorkSeconds = 1e-4;

v1::ReportResponse Answer(v1::ReportResponse::Outcome outcome, const std::string& reason = "") {
  v1::ReportResponse response;
  response.set_outcome(outcome);
  response.set_reason(reason);
  response.set_stop(outcome == v1::ReportResponse::OUTCOME_REFUSED);
  return response;
}

v1::ReportResponse Refuse(Context& context, const LeaseRow& lease, const std::string& reason) {
  referee::Close(context, lease.id, reason);
  return Answer(v1::ReportResponse::OUTCOME_REFUSED, reason);
}

void CheckOwnership(const LeaseRow& lease, int64_t owner) {
  if (lease.owner != owner)
    throw Failure(absl::PermissionDeniedError("the lease is another owner's"));
}

bool AreTimes(const v1::StageTimings& timings) {
  return std::ranges::all_of(
      std::initializer_list<double>{timings.build_seconds(), timings.sieve_seconds(),
                                    timings.lookup_seconds(), timings.test_seconds(),
                                    timings.host_seconds(), timings.working_seconds()},
      [](double seconds) { return seconds >= 0 && seconds <= kMaxStageSeconds; });
}

// Why this progress cannot follow what the lease has reported, or null if it can.
const char* FindDefect(const LeaseRow& lease, const v1::ReportRequest& request) {
  const v1::Progress& progress = request.progress();
  if (request.sequence() != lease.sequence) return "an earlier report of this lease is missing";
  if (lease.remainder().empty()) return "the lease is already complete";
  if (std::cmp_not_equal(progress.first_task(), lease.reported.end) ||
      progress.end_task() < progress.first_task() ||
      std::cmp_greater(progress.end_task(), lease.end_task)) {
    return "the tasks do not continue the lease";
  }
  if (progress.first_task() == progress.end_task() &&
      (progress.count() != 0 || progress.checksum() != 0)) {
    return "a checksum comes without tasks";
  }
  return AreTimes(progress.timings()) ? nullptr : "a timing is not a plausible number of seconds";
}

// An ended row may be under audit, so late progress goes into a new one.
LeaseRow Revive(Context& context, const BlockRow& block, LeaseRow lease) {
  churn::CheckAllowance(context, lease.owner);
  // It gets its open tasks back once, and only until it was due, or it could hold them for ever.
  const bool regains_tasks = lease.id == lease.origin && lease.due_ms > context.clock.now_ms();
  if (lease.due_ms && !regains_tasks) lease.due_ms = leases::NewDueTime(context);
  lease.audit = 0;
  LeaseRow revived = leases::Open(context, lease);
  if (!regains_tasks) return revived;
  for (const Span& span : spans::Within(context, block.id, revived.remainder())) {
    if (span.state == SpanState::kOpen) {
      spans::Set(context, block, span.tasks, SpanState::kLeased, revived.id);
    }
  }
  return revived;
}

void MeasureWorker(Context& context, const BlockRow& block, const LeaseRow& lease) {
  const double work = block.WorkOf(lease.reported);
  if (work == 0) return;
  context.db.Run(
      "UPDATE workers SET rate = ?1, proven_work = max(iif(campaign = ?3, proven_work, 0), ?2), "
      "campaign = ?3 WHERE id = ?4",
      {work / std::max(lease.working_seconds, kShortestWorkSeconds), work, lease.campaign,
       lease.worker});
}

void Credit(Context& context, const BlockRow& block, const LeaseRow& lease, TaskRange tasks) {
  const int64_t claimed = spans::Claim(context, block, tasks, lease.id);
  if (claimed == 0) return;
  const int64_t now = context.clock.wall_seconds();
  context.db.Run("UPDATE campaigns SET progress_at = ?1 WHERE id = ?2 AND progress_at IS NOT ?1",
                 {now, lease.campaign});
  context.db.Run(
      "INSERT INTO throughput VALUES (?1, ?2) ON CONFLICT DO UPDATE SET work = work + ?2",
      {now / 60, static_cast<double>(claimed) * block.task_work});
}

v1::ReportResponse TakeProgress(Context& context, const BlockRow& block, LeaseRow& lease,
                                const v1::ReportRequest& request) {
  if (const char* defect = FindDefect(lease, request)) return Refuse(context, lease, defect);
  if (!lease.active()) lease = Revive(context, block, lease);
  const Assessment assessment =
      campaigns::PlannerOf(context, lease.campaign).Accept(lease, request.progress());
  if (assessment.falsehood) {
    sanctions::Convict(context, lease.standing, *assessment.falsehood);
    return Refuse(context, lease, *assessment.falsehood);
  }
  const int64_t first_task = lease.reported.end;
  lease = leases::Advance(context, lease, request.progress());
  Credit(context, block, lease, {first_task, lease.reported.end});
  MeasureWorker(context, block, lease);
  if (lease.remainder().empty()) referee::Close(context, lease.id, "");
  for (const Strike& strike : assessment.strikes) {
    sanctions::Strike(context, strike.standing, strike.reason);
  }
  return Answer(v1::ReportResponse::OUTCOME_ACCEPTED);
}

void TakeHandBack(Context& context, const BlockRow& block, const LeaseRow& lease,
                  const std::string& declined) {
  if (declined.empty() || !lease.active()) return referee::Close(context, lease.id, "handed back");
  referee::Close(context, lease.id, "declined: " + declined);
  if (campaigns::PlannerOf(context, lease.campaign).SettleRefusal(lease)) {
    spans::Claim(context, block, lease.remainder(), lease.id);
    spans::Move(context, lease, SpanState::kReported, SpanState::kVerified);
  } else {
    context.db.Run("INSERT OR IGNORE INTO declines VALUES (?, ?)", {lease.worker, lease.campaign});
  }
}

bool IsNeededElsewhere(Context& context, const CampaignRow& current, const WorkerRow& worker) {
  return std::ranges::any_of(
      context.db.Ints("SELECT id FROM campaigns WHERE state = 'running' AND priority > ?",
                      {current.priority}),
      [&](int64_t id) {
        const CampaignRow urgent = campaigns::Load(context, id);
        return campaigns::PlannerOf(context, urgent).IsWaitingFor(urgent, worker);
      });
}

// Whether the worker should go on with the lease. It may have lapsed and still be wanted.
bool IsWanted(Context& context, const LeaseRow& lease, const WorkerRow& worker) {
  if (lease.voided() || worker.quarantined) return false;
  const CampaignRow campaign = campaigns::Load(context, lease.campaign);
  if (campaign.state == "paused" || campaign.state == "cancelled" ||
      spans::LoadBlock(context, lease.block).superseded ||
      IsNeededElsewhere(context, campaign, worker)) {
    return false;
  }
  // An overdue worker may be a task ahead of the one that took over, which must not stop for that.
  return !spans::At(context, lease.block, lease.reported.end).done() ||
         (lease.active() && (audits::IsOpen(context, lease.audit) ||
                             spans::Holds(context, lease, SpanState::kLeased)));
}

v1::ReportResponse TakeReport(Context& context, LeaseRow& lease, const WorkerRow& worker,
                              const v1::ReportRequest& request) {
  const BlockRow block = spans::LoadBlock(context, lease.block);
  if (request.block_key() != block.key) {
    return Answer(v1::ReportResponse::OUTCOME_REFUSED, "the report names another block");
  }
  if (request.has_progress() && request.sequence() < lease.sequence) {
    return Answer(v1::ReportResponse::OUTCOME_REPEATED);
  }
  if (worker.quarantined) return Refuse(context, lease, "the device is quarantined");
  if (lease.voided()) return Refuse(context, lease, "the lease is void");
  if (block.superseded) return Refuse(context, lease, "the block has a new revision");
  v1::ReportResponse response = request.has_progress()
                                    ? TakeProgress(context, block, lease, request)
                                    : Answer(v1::ReportResponse::OUTCOME_ACCEPTED);
  if (request.hand_back()) {
    TakeHandBack(context, block, leases::Load(context, lease.id), request.declined());
  }
  return response;
}

}  // namespace

v1::ReportResponse Report(Context& context, int64_t owner, const v1::ReportRequest& request) {
  if (request.declined().size() > kMaxReasonBytes) {
    throw Failure(absl::InvalidArgumentError(
        absl::StrFormat("the reason is longer than the limit of %d bytes", kMaxReasonBytes)));
  }
  std::optional<LeaseRow> lease = leases::Find(context, request.lease_id());
  if (!lease) return Answer(v1::ReportResponse::OUTCOME_REFUSED, "the ledger has no such lease");
  CheckOwnership(*lease, owner);
  const WorkerRow worker = fleet::Load(context, lease->worker);
  // The last reports of a dead worker may come from the one that adopted its spool.
  if (lease->active() && !request.hand_back()) fleet::NoteContact(context, worker);

  v1::ReportResponse response = TakeReport(context, *lease, worker, request);
  *response.mutable_standing() = fleet::DescribeStanding(context, lease->standing);
  if (!response.stop() && !request.hand_back() && !lease->remainder().empty()) {
    response.set_stop(!IsWanted(context, *lease, worker));
  }
  return response;
}

v1::RenewResponse Renew(Context& context, int64_t owner, const v1::RenewRequest& request) {
  if (request.lease_ids_size() > kMaxRenewals) {
    throw Failure(absl::InvalidArgumentError(
        absl::StrFormat("lease_ids is past the limit of %d", kMaxRenewals)));
  }
  const WorkerRow worker = fleet::Identify(context, owner, request.worker_id());
  v1::RenewResponse response;
  for (const std::string& id : request.lease_ids()) {
    const std::optional<LeaseRow> lease = leases::Find(context, id);
    if (lease) CheckOwnership(*lease, owner);
    if (lease && !lease->remainder().empty() && IsWanted(context, *lease, worker)) {
      leases::Renew(context, *lease);
    } else {
      response.add_stop_lease_ids(id);
    }
  }
  if (request.leaving()) {
    fleet::NoteDeparture(context, worker.id);
    campaigns::RefreshRunning(context);
  }
  *response.mutable_standing() = fleet::DescribeStanding(context, worker.standing);
  return response;
}

}  // namespace hailstone::intake
