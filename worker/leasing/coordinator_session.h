// One device's dealings with the coordinator, as a state machine. It has no thread, lock, clock or
// socket, so the worker and the fault simulation drive the same code:
//
//   if (const auto request = session.NextCall(now)) session.Receive(MakeCall(api, *request), now);
//
// The device works through leases() meanwhile, even while a call is out. Calls go one at a time, in
// this order of urgency: Hello until the worker is known, reports, renewals, and a request for the
// next lease, or in its place a notice that the worker is paused. That request carries the reports
// that only clear a lease. A call that fails is tried again for as long as it takes.
//
// Closing withdraws every lease. The session has ended once their reports are answered and the
// coordinator is told, or once a last try at that has failed.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "worker/leasing/call.h"
#include "worker/leasing/lease_queue.h"
#include "worker/leasing/options.h"
#include "worker/leasing/session_log.h"

namespace hailstone {

class CoordinatorSession {
 public:
  // `label` names the device in the log. `seed` spreads out the retries.
  CoordinatorSession(v1::HelloRequest hello, const WorkerOptions& options, std::string label,
                     uint32_t seed);

  // When NextCall will have something, unless the session changes before that.
  Instant NextCallTime() const;
  // The call that is due, if any. No other is until Receive has its result.
  std::optional<CallRequest> NextCall(Instant now);
  // Says whether that settled a lease, which may open work to other devices.
  bool Receive(const CallResult& result, Instant now);

  // Leases are asked for only while the device is ready, and the session is not paused.
  void SetDeviceReady(bool ready);
  // It is not ready, and shows this cause until it is.
  void SetDeviceFailing(std::string cause);
  // Pausing withdraws every lease too.
  void SetPaused(bool paused, Instant now);
  // The first call decides the outcome. The session closes itself if it is turned away for good,
  // or if it is idle and should exit then.
  void Close(absl::Status outcome, Instant now);
  // Cuts short a wait that the coordinator asked for.
  void AskAgain() { ask_at_once_ = true; }

  // What another process should send if this one died now: the unsent reports, and a hand-back of
  // each lease. That process adds them to its outbox.
  std::vector<SealedReport> SpoolContents() const;
  // Changes whenever those may have.
  uint64_t SpoolRevision() const { return leases_.outbox().revision() + leases_taken_; }

  internal::Activity CurrentActivity() const;

  LeaseQueue& leases() { return leases_; }
  const LeaseQueue& leases() const { return leases_; }
  // Whether no call is out or due, so that no lease can come before then.
  bool IsSilentUntil(Instant then) const { return !in_flight_ && then < NextCallTime(); }
  bool paused() const { return paused_; }
  // Set once it is closed.
  const std::optional<absl::Status>& outcome() const { return outcome_; }
  bool ended() const { return ended_; }
  // From the first answer on.
  const std::optional<v1::Standing>& standing() const { return standing_; }

 private:
  Instant AcquireTime() const;
  Instant PauseNoticeTime() const;
  std::optional<CallRequest> ChooseCall(Instant now);
  void WithdrawAll(Instant now);
  void End(Instant now);

  bool TakeVerdictsOnClearings(const v1::AcquireResponse& response, Instant now);
  void TakeOffer(const v1::AcquireRequest& request, const v1::AcquireResponse& response,
                 Instant now);
  bool TakeVerdict(const SealedReport& report, const v1::ReportResponse& response, Instant now);
  void TakeRenewal(const v1::RenewRequest& request, const v1::RenewResponse& response, Instant now);
  void TakeFailure(const absl::Status& failure, Instant now);
  void TakeStanding(const v1::Standing& standing, Instant now);
  // The error to end with, if trying again cannot help.
  std::optional<absl::Status> AsFinal(const absl::Status& failure) const;

  v1::HelloRequest hello_;
  WorkerOptions options_;
  SessionLog log_;
  LeaseQueue leases_;
  uint64_t leases_taken_ = 0;

  std::optional<CallRequest> in_flight_;
  std::deque<SealedReport> carried_;  // By the latest request for a lease.
  bool known_ = false;                // To the coordinator.
  std::optional<v1::Standing> standing_;

  bool device_ready_ = false;
  std::optional<std::string> device_failure_;
  bool paused_ = false;
  Instant pause_notice_at_;
  bool ask_at_once_ = false;
  Instant ask_at_;

  std::minstd_rand jitter_;
  Instant::duration retry_limit_;
  std::optional<Instant> retry_at_;  // From a failure until the next success.
  std::string withheld_;             // Why the coordinator last gave no lease, if it said.
  std::string last_failure_;
  bool on_last_try_ = false;
  std::optional<absl::Status> outcome_;
  bool ended_ = false;
};

}  // namespace hailstone
