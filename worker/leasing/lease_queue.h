// The leases that one device holds, and the reports that they give rise to.
//
//   waiting ── Start ──> running ── Finish, Fail ──> ended ── its last report is answered ──> gone
//
// A lease that is withdrawn while it waits ends at once. One that has started is only marked as
// unwanted, and the device ends it. A lease that ends short of its last task is handed back.
//
// Spot checks show a fault only some batches after it begins, so a search's progress is held back
// until later ones have cleared it. A lease's last pieces cannot wait, since the next block may
// depend on them. They go marked, and the lease stays "uncleared" between running and ended. If it
// is handed back or lapses meanwhile, the coordinator has it done again. The report
// that clears it waits a moment, so that the next request for a lease can carry it.
#pragma once

#include <deque>
#include <list>
#include <optional>
#include <string>

#include "worker/leasing/instant.h"
#include "worker/leasing/outbox.h"

namespace hailstone {

// A device that is wrong on a tenth of its work passes this many spot checks once in 10^9 times.
inline constexpr uint32_t kSpotChecksToClear = 200;

class LeaseQueue {
 public:
  struct HeldLease {
    enum State { kWaiting, kRunning, kUncleared, kEnded };

    v1::Lease lease;
    LeaseReports reports;
    Instant contact_due;  // For a report or a renewal.
    State state = kWaiting;
    bool wanted = true;
    Instant started_at{};
    Instant finished_at{};  // These two are an uncleared lease's.
    uint64_t cleared_at = 0;
    SealedReport clearing = nullptr;  // Its last report, once it is cleared.
  };

  // The device's side. With no lease running, AddProgress, HoldBack and Finish do nothing.

  // Starts the waiting lease, if there is one.
  std::optional<v1::Lease> Start(Instant now);
  // For a piece that needs no clearing.
  void AddProgress(v1::Progress piece, Instant now);
  void HoldBack(v1::Progress piece, Instant now);
  // A self-test counts as kSpotChecksToClear.
  void NoteSpotChecks(uint32_t passed, Instant now);
  // Drops what is held back, unless that completes the lease, and any unwanted uncleared lease.
  void Finish(Instant now, const std::string& declined = "");
  bool FinishWouldDrop() const;
  // The device gave wrong results. Ends its lease, drops what is unsent of the doubted ones, and
  // tells the coordinator. A fault that names no lease doubts the running one.
  void Fail(v1::DeviceFault fault, Instant now);

  // For a device that will make no more checks.
  void HandBackUncleared(Instant now);

  // The coordinator's side.

  void Add(const v1::Lease& lease, Instant now);
  void Withdraw(const std::string& lease_id, Instant now);
  void NoteRenewed(const std::string& lease_id, Instant now);
  // Makes a report of the running lease's progress, if one is due.
  void SealIfDue(Instant now);
  // When the report must go by itself. Until then it is a clearing that Acquire may carry.
  Instant DueTime(const SealedReport& report) const;
  // Takes the answer to a report, and says whether that was its lease's last for now.
  bool Settle(const SealedReport& report, const v1::ReportResponse& response, Instant now);

  // Oldest first.
  const std::list<HeldLease>& held() const { return held_; }
  // Null if no lease is in that state.
  const HeldLease* First(HeldLease::State state) const;
  bool IsDeviceIdle() const {
    return First(HeldLease::kRunning) == nullptr && First(HeldLease::kUncleared) == nullptr;
  }
  // When the running lease should end, at the latest pace.
  Instant expected_end() const { return expected_end_; }
  // That pace, if the lease is a search's.
  std::optional<double> numbers_per_second() const { return numbers_per_second_; }
  Outbox& outbox() { return outbox_; }
  const Outbox& outbox() const { return outbox_; }

 private:
  struct HeldPiece {
    v1::Progress progress;
    uint64_t cleared_at;  // A value of spot_checks_.
  };

  bool IsUnclearedUnwanted() const;
  void Clear(HeldLease& uncleared, Instant now);
  void Release(HeldLease& held, v1::Progress piece, Instant now);
  HeldLease* Find(HeldLease::State state);
  HeldLease* Find(const std::string& lease_id);
  void Send(HeldLease& held, SealedReport report, Instant now);
  void End(HeldLease& held, Instant now, const std::string& declined = "");
  void Abandon(HeldLease& held, Instant now);
  void ExpectEnd(const HeldLease& running, uint64_t next_task, Instant now);

  std::list<HeldLease> held_;
  std::deque<HeldPiece> held_back_;  // Of the running lease.
  uint64_t spot_checks_ = 0;
  Outbox outbox_;
  // It can carry a fault after its own last report has gone.
  std::optional<LeaseReports> last_started_;

  Instant expected_end_ = kNever;
  // The latest pace, which predicts a lease of the same campaign before it shows its own.
  uint64_t paced_campaign_ = 0;
  std::optional<double> seconds_per_task_;
  std::optional<double> numbers_per_second_;
};

}  // namespace hailstone
