// One device's leases and unsent reports: all that its threads share. The device takes leases and
// leaves progress here, the courier carries reports and fetches leases, and the spool keeper copies
// what is unsent to disk, so none of them waits for another's work.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "common/status.h"
#include "worker/lease_reports.h"

namespace hailstone {

// Thread-safe.
class Desk {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Desk(Clock::duration fetch_ahead) : fetch_ahead_(fetch_ahead) {}

  // For whoever is in charge. Pausing and closing both hand every lease back.

  void SetPaused(bool paused);
  // The first call decides the outcome.
  void Close(absl::Status outcome);
  bool closed() const;
  absl::Status AwaitClose();
  // Gives the device until `deadline` to stop, and then ends its lease without it.
  void AwaitDevice(Clock::time_point deadline);
  // Cuts short a wait that the coordinator asked for.
  void AskAgain();
  std::string last_decline() const;

  // For the device.

  // False once closed.
  bool AwaitResume();
  // Nothing once paused or closed.
  std::optional<v1::Lease> TakeLease();
  // Sleeps while the running lease is wanted, and says whether it still is.
  bool Rest(Clock::duration time);
  // Each lease that is fetched ahead, once.
  std::optional<v1::Lease> LeaseToPrepare();
  void Publish(v1::Progress piece);
  void Finish(const std::string& declined);

  // For the courier.

  struct Errand {
    enum Kind { kReport, kRenew, kAcquire, kNoMore } kind = kNoMore;
    SealedReport report{};
    std::vector<std::string> lease_ids{};  // To renew, or that are held.
  };
  // Waits for something to do. Reports come first, oldest first, each until it is settled.
  Errand NextErrand();
  // Waits out a back-off. Once closed, it allows one last try, at once.
  bool AwaitRetry(Clock::duration delay);
  void Offer(const v1::Lease& lease);
  void PostponeAsking(Clock::duration delay);
  // Takes the oldest report away, and says whether it was its lease's last.
  bool Settle(const v1::ReportResponse& response);
  void Renewed(const std::vector<std::string>& lease_ids);
  void Withdraw(const std::string& lease_id);

  // For the spool keeper.

  // Takes the reports of a process that died.
  void Inherit(const std::vector<SealedReport>& reports);
  // What another process should send if this one died now: the unsent reports, and a hand-back of
  // each lease.
  std::vector<SealedReport> Legacy();
  void AwaitNewLegacy(const std::stop_token& stop, Clock::time_point deadline);

 private:
  struct Held {
    enum State { kWaiting, kRunning, kEnded };

    explicit Held(const v1::Lease& given) : lease(given), reports(given) {}

    v1::Lease lease;
    LeaseReports reports;
    State state = kWaiting;
    bool wanted = true;
    bool prepared = false;
    Clock::time_point started_at;
    Clock::time_point contact_due;
  };

  Held* Find(Held::State state);
  Held* Find(const std::string& lease_id);
  bool RunningIsWanted();
  void Send(SealedReport report);
  void SealIfDue(Held& held);
  void End(Held& held, const std::string& declined = "");
  void GiveUp(Held& held);
  void DropProgress(const std::string& lease_id);
  void PlanFetch(const Held& running);
  std::optional<Errand> DueErrand(Clock::time_point& wake_at);
  Clock::time_point AcquireTime();

  const Clock::duration fetch_ahead_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::list<Held> leases_;  // Until they have ended and their reports are settled.
  std::deque<SealedReport> outbox_;
  bool legacy_changed_ = false;

  bool paused_ = false;
  std::optional<absl::Status> outcome_;
  bool last_try_given_ = false;
  std::string last_decline_;

  bool device_ready_ = false;
  bool ask_at_once_ = false;
  Clock::time_point ask_at_;
  Clock::time_point fetch_at_;
  // The latest pace, which predicts a lease of the same campaign before it shows its own.
  uint64_t paced_campaign_ = 0;
  std::optional<double> seconds_per_task_;
};

}  // namespace hailstone
