#include "server/scheduling/intake.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/limits.h"
#include "server/campaigns/campaigns.h"
#include "server/fleet/quotas.h"
#include "server/fleet/workers.h"
#include "server/scheduling/lease_size.h"
#include "server/trust/hearings.h"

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

// A worker's reason is shown in public, and a driver's message may name the volunteer's files.
std::string WithoutPaths(const std::string& reason) {
  std::vector<std::string> words = absl::StrSplit(reason, ' ');
  for (std::string& word : words) {
    const size_t slash = word.find('/');
    if (slash == std::string::npos || word == "/") continue;
    const bool is_absolute = slash == 0 || !absl::ascii_isalnum(word[slash - 1]);
    if (is_absolute || word.rfind('/') != slash) word = "[path]";
  }
  return absl::StrJoin(words, " ");
}

void CheckOwnership(const LeaseRow& lease, OwnerId owner) {
  if (lease.owner == owner) return;
  throw Refusal(absl::PermissionDeniedError("the lease is another owner's"));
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
  if (lease.remainder().empty() && !lease.uncleared) return "the lease is already complete";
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

bool IsNeededElsewhere(Context& context, const CampaignRow& current, const WorkerRow& worker) {
  return std::ranges::any_of(
      context.ledger.campaigns.RunningAbove(current), [&](const CampaignRow& urgent) {
        return campaigns::PlannerOf(context, urgent).IsWaitingFor(context, urgent, worker);
      });
}

bool IsAuditByUnapproved(const LeaseRow& lease, const WorkerRow& worker) {
  return lease.audit && lease.active() && worker.unapproved;
}

// If it were stopped for another campaign, it would be drawn again until it fell to a friend.
bool IsDrawnAudit(const Ledger& ledger, const LeaseRow& lease) {
  return ledger.audits.IsOpen(lease.audit) &&
         (lease.by_stranger ||
          ledger.leases.Load(ledger.audits.Load(*lease.audit).target).by_stranger);
}

// Whether the worker should go on with the lease. It may have lapsed and still be wanted.
bool IsWanted(Context& context, const LeaseRow& lease, const WorkerRow& worker) {
  const Ledger& ledger = context.ledger;
  if (lease.voided() || worker.quarantined || IsAuditByUnapproved(lease, worker)) return false;
  if (lease.remainder().empty()) return lease.active();  // It waits to be cleared.
  const CampaignRow campaign = ledger.campaigns.Load(lease.campaign);
  if (campaign.stopped() || ledger.coverage.Load(lease.block).superseded ||
      (IsNeededElsewhere(context, campaign, worker) && !IsDrawnAudit(ledger, lease))) {
    return false;
  }
  const Span next = ledger.coverage.At(lease.block, lease.reported.end);
  const bool is_its_own =
      lease.active() && (lease.is_recheck || ledger.audits.IsOpen(lease.audit) ||
                         ledger.coverage.Holds(lease, SpanState::kLeased));
  // Hours are too long to race another worker, or to keep another campaign waiting.
  if (lease_size::HasFarToGo(context, campaign, lease, worker)) {
    return (is_its_own || next.state == SpanState::kOpen) &&
           !lease_size::IsOutranked(ledger, lease.campaign, worker);
  }
  // An overdue worker may be a task ahead of the one that took over, which must not stop for that.
  return is_its_own || !next.done();
}

// The order is remembered, since its reason may have passed by the time that the worker obeys.
bool MustStop(Context& context, const LeaseRow& lease, const WorkerRow& worker) {
  if (IsWanted(context, lease, worker)) return false;
  context.ledger.leases.MarkRecalled(lease.id);
  return true;
}

// One report on one lease.
class ReportIntake {
 public:
  ReportIntake(Context& context, LeaseRow lease, const v1::ReportRequest& request)
      : context_(context),
        ledger_(context.ledger),
        request_(request),
        lease_(std::move(lease)),
        block_(ledger_.coverage.Load(lease_.block)),
        worker_(ledger_.workers.Load(lease_.worker)) {}

  v1::ReportResponse Take(const Examination* examination) {
    // The last reports of a dead worker may come from the one that adopted its spool.
    if (lease_.active() && !request_.hand_back() && !worker_.replaced) {
      fleet::NoteContact(context_, worker_);
    }
    v1::ReportResponse response = Respond(examination);
    *response.mutable_standing() = fleet::StandingForWorker(context_, lease_.standing);
    if (!response.stop() && !request_.hand_back() && !lease_.remainder().empty()) {
      response.set_stop(MustStop(context_, lease_, worker_));
    }
    return response;
  }

 private:
  v1::ReportResponse Respond(const Examination* examination) {
    if (request_.block_key() != block_.key) {
      return Answer(v1::ReportResponse::OUTCOME_REFUSED, "the report names another block");
    }
    if (request_.has_fault()) return TakeFault();
    if (request_.has_progress() && request_.sequence() < lease_.sequence) {
      return Answer(v1::ReportResponse::OUTCOME_REPEATED);
    }
    if (worker_.quarantined) return Refuse("the device is quarantined");
    if (lease_.voided()) return Refuse("the lease is void");
    if (block_.superseded) return Refuse("the block has a new revision", LeaseEnding::kWithdrawn);
    if (IsAuditByUnapproved(lease_, worker_)) {
      return Refuse("its owner has lost approval", LeaseEnding::kWithdrawn);
    }
    v1::ReportResponse response = request_.has_progress()
                                      ? TakeProgress(examination)
                                      : Answer(v1::ReportResponse::OUTCOME_ACCEPTED);
    if (request_.hand_back()) TakeHandBack();
    return response;
  }

  v1::ReportResponse Refuse(const std::string& reason, LeaseEnding ending = LeaseEnding::kRefused) {
    hearings::EndLease(context_, lease_.id, ending, reason);
    return Answer(v1::ReportResponse::OUTCOME_REFUSED, reason);
  }

  v1::ReportResponse TakeFault() {
    quotas::Check(context_, lease_.owner);
    const v1::DeviceFault& fault = request_.fault();
    const std::string reason = WithoutPaths(fault.reason());
    const std::optional<LeaseRow> doubted = ledger_.leases.Find(fault.first_doubted_lease_id());
    const bool is_earlier =
        doubted && doubted->worker == lease_.worker && doubted->origin < lease_.origin;
    // A repeat finds the lease void, or confirmed.
    if (!lease_.voided() && !ledger_.audits.Has(lease_.id, AuditState::kAgreed)) {
      context_.Tell({.kind = EventKind::kFault,
                     .message = absl::StrFormat(
                         "a device of %s found itself faulty, and its latest work will be done "
                         "again: %s",
                         worker_.owner_name, reason),
                     .campaign = lease_.campaign,
                     .owner = lease_.owner});
    }
    hearings::Retract(context_, is_earlier ? *doubted : lease_, reason);
    return Answer(v1::ReportResponse::OUTCOME_ACCEPTED);
  }

  v1::ReportResponse TakeProgress(const Examination* examination) {
    if (const char* defect = FindDefect(lease_, request_)) return Refuse(defect);
    if (examination == nullptr) {
      throw Refusal(absl::UnavailableError("the report overtook an earlier one: send it again"));
    }
    if (!lease_.active()) {
      // A late report costs an audit of its own, outside the quota.
      if (worker_.unapproved) return Refuse("the lease has ended");
      Revive();
    }
    if (const std::optional<Objection>& objection = examination->objection) {
      hearings::RejectReport(context_, lease_, *objection);
      return Refuse(objection->reason);
    }
    const Suspicions suspicions = examination->store(context_, lease_);
    if (block_.is_walk && ledger_.coverage.Load(block_.id).superseded) {
      return Refuse("what it found has made the walk begin again", LeaseEnding::kWithdrawn);
    }
    const int64_t first_task = lease_.reported.end;
    const bool was_uncleared = lease_.uncleared;
    lease_ = ledger_.leases.Advance(lease_, request_.progress(), context_.NewDeadline());
    Credit({first_task, lease_.reported.end});
    MeasurePace();
    if (lease_.remainder().empty() && !lease_.uncleared) {
      hearings::EndLease(context_, lease_.id, LeaseEnding::kFinished, "");
      if (was_uncleared) campaigns::Refresh(context_, lease_.campaign);
    }
    hearings::Pursue(context_, suspicions);
    return Answer(v1::ReportResponse::OUTCOME_ACCEPTED);
  }

  void Revive() {
    quotas::Check(context_, lease_.owner);
    // It gets its open tasks back once, and only until it was due, or it could hold them for ever.
    const bool regains_tasks = lease_.id == lease_.origin && lease_.due_ms > context_.now_ms();
    if (lease_.due_ms && !regains_tasks) lease_.due_ms = context_.NewDueTime();
    lease_.audit.reset();
    lease_ = ledger_.leases.Open(lease_, context_.clock.wall_seconds(), context_.NewDeadline());
    if (regains_tasks) ledger_.coverage.LeaseOpenTasks(block_, lease_);
  }

  void Credit(TaskRange tasks) {
    const int64_t credited = campaigns::CreditTasks(context_, lease_, tasks);
    const bool has_audited = (lease_.audit || lease_.is_recheck) && !tasks.empty();
    if (credited == 0 && !has_audited) return;
    ledger_.campaigns.RecordProgress(lease_.campaign, context_.clock.wall_seconds(),
                                     static_cast<double>(credited) * block_.task_work);
  }

  void MeasurePace() {
    const double work = block_.WorkOf(lease_.reported);
    if (work == 0) return;
    const double proven = worker_.pace.campaign == lease_.campaign ? worker_.pace.proven_work : 0;
    ledger_.workers.SetPace(worker_.id,
                            {.campaign = lease_.campaign,
                             .rate = work / std::max(lease_.working_seconds, kShortestWorkSeconds),
                             .proven_work = std::max(proven, work)});
  }

  void TakeHandBack() {
    const LeaseRow lease = ledger_.leases.Load(lease_.id);
    if (!lease.active()) return;
    if (request_.declined().empty()) {
      const bool ordered = lease.recalled || !IsWanted(context_, lease, worker_);
      return hearings::EndLease(context_, lease.id,
                                ordered ? LeaseEnding::kWithdrawn : LeaseEnding::kHandedBack,
                                "handed back");
    }
    hearings::EndLease(context_, lease.id, LeaseEnding::kDeclined,
                       "declined: " + WithoutPaths(request_.declined()));
    if (campaigns::PlannerOf(context_, lease.campaign).SettleRefusal(context_, lease)) {
      campaigns::CreditTasks(context_, lease, lease.remainder());
      ledger_.coverage.Move(lease, SpanState::kReported, SpanState::kVerified);
    } else {
      ledger_.workers.AddDecline(lease.worker, lease.campaign);
    }
  }

  Context& context_;
  Ledger& ledger_;
  const v1::ReportRequest& request_;
  LeaseRow lease_;
  const BlockRow block_;
  const WorkerRow worker_;
};

}  // namespace

std::shared_ptr<const Examination> Examine(Context& context, OwnerId owner,
                                           const v1::ReportRequest& request) {
  if (std::max(request.declined().size(), request.fault().reason().size()) > kMaxReasonBytes) {
    throw Refusal(absl::InvalidArgumentError(
        absl::StrFormat("the reason is longer than the limit of %d bytes", kMaxReasonBytes)));
  }
  if (!request.has_progress()) return nullptr;
  const std::optional<LeaseRow> lease = context.ledger.leases.Find(request.lease_id());
  if (!lease || lease->voided()) return nullptr;
  CheckOwnership(*lease, owner);
  if (FindDefect(*lease, request) != nullptr) return nullptr;
  if (FindingsIn(request.progress()) > kMaxFindingsPerReport) {
    throw Refusal(absl::InvalidArgumentError(absl::StrFormat(
        "a report holds more findings than the limit of %d", kMaxFindingsPerReport)));
  }
  const Planner& planner = campaigns::PlannerOf(context, lease->campaign);
  return std::make_shared<Examination>(planner.Examine(context, *lease, request.progress()));
}

v1::ReportResponse Report(Context& context, OwnerId owner, const v1::ReportRequest& request,
                          const Examination* examination) {
  std::optional<LeaseRow> lease = context.ledger.leases.Find(request.lease_id());
  if (!lease) return Answer(v1::ReportResponse::OUTCOME_REFUSED, "the ledger has no such lease");
  CheckOwnership(*lease, owner);
  return ReportIntake(context, *std::move(lease), request).Take(examination);
}

v1::ReportResponse Clear(Context& context, OwnerId owner, const v1::ReportRequest& request) {
  const v1::Progress& progress = request.progress();
  if (!request.has_progress() || request.hand_back() || request.has_fault() ||
      progress.first_task() != progress.end_task() ||
      progress.findings_case() != v1::Progress::FINDINGS_NOT_SET) {
    throw Refusal(absl::InvalidArgumentError("a clearing must hold empty progress, and no more"));
  }
  return Report(context, owner, request, Examine(context, owner, request).get());
}

v1::RenewResponse Renew(Context& context, OwnerId owner, const v1::RenewRequest& request) {
  if (request.lease_ids_size() > kMaxRenewals) {
    throw Refusal(absl::InvalidArgumentError(
        absl::StrFormat("lease_ids is past the limit of %d", kMaxRenewals)));
  }
  Ledger& ledger = context.ledger;
  const WorkerRow worker = fleet::Identify(context, owner, request.worker_id());
  v1::RenewResponse response;
  for (const std::string& id : request.lease_ids()) {
    const std::optional<LeaseRow> lease = ledger.leases.Find(id);
    if (lease) CheckOwnership(*lease, owner);
    if (!lease || MustStop(context, *lease, worker)) {
      response.add_stop_lease_ids(id);
    } else {
      ledger.leases.Renew(lease->id, context.NewDeadline());
    }
  }
  if (request.leaving()) {
    fleet::NoteAbsence(context, worker, request.paused() ? Presence::kPaused : Presence::kGone);
    campaigns::RefreshRunning(context);
  }
  *response.mutable_standing() = fleet::StandingForWorker(context, worker.standing);
  response.set_new_address(ledger.settings.Load().new_address);
  return response;
}

}  // namespace hailstone::intake
