#include "worker/courier.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/campaign_text.h"
#include "common/checksum.h"

namespace hailstone {
namespace {

constexpr std::chrono::minutes kStandingLogInterval{15};
constexpr std::chrono::minutes kOutageLogInterval{5};
// Bounds on the wait that the coordinator may ask for.
constexpr uint32_t kShortestPollMs = 10;
constexpr uint32_t kLongestPollMs = 600'000;

std::string QuarantineNotice(const v1::Standing& standing) {
  return absl::StrCat("the coordinator has quarantined this device: ", standing.reason(),
                      "; check it with `hailstone devices`, then ask the operator to reinstate ",
                      standing.owner());
}

}  // namespace

Courier::Courier(WorkerApi& api, Desk& desk, v1::HelloRequest hello, const WorkerOptions& options,
                 std::string label, std::function<void()> on_lease_settled)
    : api_(api),
      desk_(desk),
      hello_(std::move(hello)),
      options_(options),
      label_(std::move(label)),
      on_lease_settled_(std::move(on_lease_settled)),
      retry_limit_(options.timing.first_retry) {}

void Courier::Run() {
  while (true) {
    const absl::StatusOr<bool> more = RunErrand();
    if (more.ok()) {
      if (!*more) break;
    } else if (std::optional<absl::Status> final = AsFinal(more.status())) {
      desk_.Close(*std::move(final));
      break;
    } else if (!BackOff(more.status())) {
      break;
    }
  }
  desk_.AwaitDevice(Desk::Clock::now() + options_.timing.device_grace);
  spool_keeper_.reset();
  if (standing_) LogStanding();
}

absl::StatusOr<bool> Courier::RunErrand() {
  if (!known_ && !desk_.closed()) RETURN_IF_ERROR(Greet());
  const Desk::Errand errand = desk_.NextErrand();
  switch (errand.kind) {
    case Desk::Errand::kReport:
      RETURN_IF_ERROR(Deliver(*errand.report));
      break;
    case Desk::Errand::kRenew:
      RETURN_IF_ERROR(Renew(errand.lease_ids));
      break;
    case Desk::Errand::kAcquire:
      RETURN_IF_ERROR(Acquire(errand.lease_ids));
      break;
    case Desk::Errand::kNoMore:
      TakeLeave();
      return false;
  }
  Succeeded();
  return true;
}

absl::Status Courier::Greet() {
  ASSIGN_OR_RETURN(const v1::HelloResponse response, api_.Hello(hello_));
  known_ = true;
  NoteStanding(response.standing());
  if (!spool_keeper_ && !options_.spool.empty()) {
    const std::string owner = Checksum(options_.coordinator_id + response.standing().owner());
    spool_keeper_.emplace(desk_, options_.spool / owner, options_.timing.adoption_interval);
  }
  return absl::OkStatus();
}

// Without this the coordinator would count on the device until it had been silent for a while.
void Courier::TakeLeave() {
  if (!known_) return;
  v1::RenewRequest request;
  request.set_worker_id(hello_.worker_id());
  request.set_leaving(true);
  const absl::StatusOr<v1::RenewResponse> response = api_.Renew(request);
  if (response.ok() && response->has_standing()) standing_ = response->standing();
}

absl::Status Courier::Deliver(const v1::ReportRequest& report) {
  const absl::StatusOr<v1::ReportResponse> answer = api_.Report(report);
  v1::ReportResponse response;
  if (absl::IsInvalidArgument(answer.status()) || absl::IsPermissionDenied(answer.status())) {
    response.set_outcome(v1::ReportResponse::OUTCOME_REFUSED);
    response.set_reason(std::string(answer.status().message()));
  } else {
    ASSIGN_OR_RETURN(response, answer);
  }
  const v1::Progress& progress = report.progress();
  if (response.outcome() != v1::ReportResponse::OUTCOME_REFUSED) {
    spdlog::debug("{}: acknowledged: lease {}, tasks [{}, {})", label_, report.lease_id(),
                  progress.first_task(), progress.end_task());
  } else if (report.has_progress()) {
    spdlog::warn("{}: dropped a report on lease {}, which the coordinator refused: {}", label_,
                 report.lease_id(), response.reason());
  }
  if (response.has_standing()) NoteStanding(response.standing());
  if (desk_.Settle(response)) on_lease_settled_();
  return absl::OkStatus();
}

absl::Status Courier::Renew(const std::vector<std::string>& lease_ids) {
  v1::RenewRequest request;
  request.set_worker_id(hello_.worker_id());
  request.mutable_lease_ids()->Add(lease_ids.begin(), lease_ids.end());
  ASSIGN_OR_RETURN(const v1::RenewResponse response, api_.Renew(request));
  if (response.has_standing()) NoteStanding(response.standing());
  desk_.Renewed(lease_ids);
  for (const std::string& id : response.stop_lease_ids()) desk_.Withdraw(id);
  return absl::OkStatus();
}

absl::Status Courier::Acquire(const std::vector<std::string>& held_lease_ids) {
  v1::AcquireRequest request;
  request.set_worker_id(hello_.worker_id());
  request.set_campaign_id(options_.campaign_id);
  request.mutable_held_lease_ids()->Add(held_lease_ids.begin(), held_lease_ids.end());
  ASSIGN_OR_RETURN(const v1::AcquireResponse response, api_.Acquire(request));
  if (response.has_standing()) NoteStanding(response.standing());
  if (response.has_lease()) {
    const v1::Lease& lease = response.lease();
    if (std::exchange(waiting_for_work_, false)) {
      spdlog::info("{}: working on campaign {} ({})", label_, lease.campaign_id(), lease.kind());
    }
    spdlog::debug("{}: leased: lease {}, block {}, tasks [{}, {})", label_, lease.id(),
                  lease.block_key(), lease.first_task(), lease.end_task());
    desk_.Offer(lease);
    return absl::OkStatus();
  }
  desk_.PostponeAsking(std::chrono::milliseconds(
      std::clamp(response.retry_after_ms(), kShortestPollMs, kLongestPollMs)));
  if (!held_lease_ids.empty()) return absl::OkStatus();
  if (options_.exit_when_idle && standing_->quarantined()) {
    desk_.Close(absl::PermissionDeniedError(QuarantineNotice(*standing_)));
  } else if (options_.exit_when_idle && response.idle()) {
    desk_.Close(absl::OkStatus());
  } else if (response.idle() && !std::exchange(waiting_for_work_, true)) {
    spdlog::info("{}: waiting for work", label_);
  }
  return absl::OkStatus();
}

std::optional<absl::Status> Courier::AsFinal(const absl::Status& failure) const {
  const auto turned_away = [&](const char* advice) {
    return absl::PermissionDeniedError(
        absl::StrCat("the coordinator turned this worker away: ", failure.message(), advice));
  };
  switch (failure.code()) {
    case absl::StatusCode::kUnauthenticated:
    case absl::StatusCode::kPermissionDenied:
    case absl::StatusCode::kFailedPrecondition:
      return turned_away("");
    case absl::StatusCode::kUnimplemented:
      return turned_away(" (it does not speak this protocol; run the operator's version)");
    case absl::StatusCode::kInvalidArgument:
      return failure;
    case kWrongCertificate:
      // Later on it is more likely a hotel's login page or a lapsed renewal, and those pass.
      return standing_ ? std::nullopt : std::optional(failure);
    default:
      return std::nullopt;
  }
}

bool Courier::BackOff(const absl::Status& failure) {
  const Desk::Clock::time_point now = Desk::Clock::now();
  // A lone failure, such as a brush with the rate limit, is not worth a line.
  const bool repeated = std::exchange(failed_last_, true);
  if (absl::IsNotFound(failure)) {
    known_ = false;
  } else if (repeated && !desk_.closed() &&
             (failure.code() != logged_failure_.code() || now >= log_failure_at_)) {
    spdlog::warn("{}: {}; will keep trying", label_, std::string(failure.message()));
    logged_failure_ = failure;
    log_failure_at_ = now + kOutageLogInterval;
  }
  // Jitter keeps a fleet from coming back all at once.
  const Desk::Clock::duration delay(
      std::uniform_int_distribution(retry_limit_.count() / 2, retry_limit_.count())(jitter_));
  retry_limit_ =
      std::min<Desk::Clock::duration>(retry_limit_ * 3 / 2, options_.timing.longest_retry);
  return desk_.AwaitRetry(delay);
}

void Courier::Succeeded() {
  failed_last_ = false;
  retry_limit_ = options_.timing.first_retry;
  if (!std::exchange(logged_failure_, absl::OkStatus()).ok()) {
    spdlog::info("{}: the coordinator answers again", label_);
  }
}

void Courier::NoteStanding(const v1::Standing& standing) {
  const bool was_quarantined = standing_ && standing_->quarantined();
  standing_ = standing;
  if (standing.quarantined() && !was_quarantined && !options_.exit_when_idle) {
    spdlog::error("{}: {}", label_, QuarantineNotice(standing));
  }
  if (standing.quarantined() != was_quarantined || Desk::Clock::now() >= log_standing_at_) {
    LogStanding();
  }
}

void Courier::LogStanding() {
  log_standing_at_ = Desk::Clock::now() + kStandingLogInterval;
  if (!options_.logs_standing) return;

  spdlog::info("{}: owner {}, standing {}, {} leases confirmed, credit {:.4g} numbers", label_,
               standing_->owner(), StandingName(*standing_), standing_->confirmed_leases(),
               standing_->credit());
}

}  // namespace hailstone
