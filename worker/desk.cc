#include "worker/desk.h"

#include <algorithm>
#include <utility>

#include "common/limits.h"

namespace hailstone {
namespace {

// Past this the device waits, so that a listing cannot fill the memory during an outage. Other
// work makes a few dozen reports before it runs out of leases.
constexpr size_t kMaxUnsentReports = 256;

// Stands for never, without overflowing a clock.
constexpr std::chrono::hours kFarOff{24 * 365};

Desk::Clock::time_point NextContact(const v1::Lease& lease) {
  constexpr uint32_t kShortestIntervalMs = 10;
  return Desk::Clock::now() +
         std::chrono::milliseconds(std::max(lease.report_interval_ms(), kShortestIntervalMs));
}

}  // namespace

void Desk::SetPaused(bool paused) {
  const std::lock_guard lock(mutex_);
  paused_ = paused;
  ask_at_once_ = true;
  for (Held& held : leases_) {
    if (paused) GiveUp(held);
  }
  changed_.notify_all();
}

void Desk::Close(absl::Status outcome) {
  const std::lock_guard lock(mutex_);
  if (!outcome_) outcome_ = std::move(outcome);
  for (Held& held : leases_) GiveUp(held);
  changed_.notify_all();
}

bool Desk::closed() const {
  const std::lock_guard lock(mutex_);
  return outcome_.has_value();
}

absl::Status Desk::AwaitClose() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return outcome_.has_value(); });
  return *outcome_;
}

void Desk::AwaitDevice(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, deadline, [this] { return Find(Held::kRunning) == nullptr; });
  if (Held* running = Find(Held::kRunning)) End(*running);
}

void Desk::AskAgain() {
  const std::lock_guard lock(mutex_);
  ask_at_once_ = true;
  changed_.notify_all();
}

std::string Desk::last_decline() const {
  const std::lock_guard lock(mutex_);
  return last_decline_;
}

bool Desk::AwaitResume() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !paused_ || outcome_; });
  return !outcome_;
}

std::optional<v1::Lease> Desk::TakeLease() {
  std::unique_lock lock(mutex_);
  device_ready_ = true;
  changed_.notify_all();
  changed_.wait(lock, [this] { return paused_ || outcome_ || Find(Held::kWaiting) != nullptr; });
  Held* next = Find(Held::kWaiting);
  if (next == nullptr) {
    device_ready_ = false;
    return std::nullopt;
  }
  next->state = Held::kRunning;
  next->started_at = Clock::now();
  PlanFetch(*next);
  changed_.notify_all();
  return next->lease;
}

bool Desk::Rest(Clock::duration time) {
  std::unique_lock lock(mutex_);
  if (time > Clock::duration::zero()) {
    changed_.wait_for(lock, time, [this] { return !RunningIsWanted(); });
  }
  return RunningIsWanted();
}

std::optional<v1::Lease> Desk::LeaseToPrepare() {
  const std::lock_guard lock(mutex_);
  Held* next = Find(Held::kWaiting);
  if (next == nullptr || std::exchange(next->prepared, true)) return std::nullopt;
  return next->lease;
}

void Desk::Publish(v1::Progress piece) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return outbox_.size() < kMaxUnsentReports || !RunningIsWanted(); });
  Held* running = Find(Held::kRunning);
  if (running == nullptr) return;
  for (SealedReport& report : running->reports.Add(std::move(piece))) Send(std::move(report));
  SealIfDue(*running);
  PlanFetch(*running);
  changed_.notify_all();
}

void Desk::Finish(const std::string& declined) {
  const std::lock_guard lock(mutex_);
  if (!declined.empty()) last_decline_ = declined;
  if (Held* running = Find(Held::kRunning)) End(*running, declined);
}

Desk::Errand Desk::NextErrand() {
  std::unique_lock lock(mutex_);
  while (true) {
    Clock::time_point wake_at = Clock::now() + kFarOff;
    if (std::optional<Errand> errand = DueErrand(wake_at)) return *std::move(errand);
    changed_.wait_until(lock, wake_at);
  }
}

bool Desk::AwaitRetry(Clock::duration delay) {
  std::unique_lock lock(mutex_);
  if (last_try_given_) return false;
  last_try_given_ = changed_.wait_for(
      lock, delay, [this] { return outcome_.has_value() && Find(Held::kRunning) == nullptr; });
  return true;
}

void Desk::Offer(const v1::Lease& lease) {
  const std::lock_guard lock(mutex_);
  Held& held = leases_.emplace_back(lease);
  held.contact_due = NextContact(lease);
  if (paused_ || outcome_) GiveUp(held);
  legacy_changed_ = true;
  changed_.notify_all();
}

void Desk::PostponeAsking(Clock::duration delay) {
  const std::lock_guard lock(mutex_);
  ask_at_ = Clock::now() + delay;
}

bool Desk::Settle(const v1::ReportResponse& response) {
  const std::lock_guard lock(mutex_);
  const SealedReport report = std::move(outbox_.front());
  outbox_.pop_front();
  legacy_changed_ = true;
  changed_.notify_all();

  const std::string& id = report->lease_id();
  Held* held = Find(id);
  if (response.outcome() == v1::ReportResponse::OUTCOME_REFUSED) {
    if (held != nullptr && held->state != Held::kEnded) End(*held);
    DropProgress(id);
  } else if (held != nullptr && response.stop()) {
    GiveUp(*held);
  }
  if (held != nullptr && held->state != Held::kEnded) return false;
  if (std::ranges::any_of(outbox_, [&](const auto& unsent) { return unsent->lease_id() == id; })) {
    return false;
  }
  leases_.remove_if([held](const Held& each) { return &each == held; });
  ask_at_once_ = true;
  return true;
}

void Desk::Renewed(const std::vector<std::string>& lease_ids) {
  const std::lock_guard lock(mutex_);
  for (const std::string& id : lease_ids) {
    if (Held* held = Find(id)) held->contact_due = NextContact(held->lease);
  }
}

void Desk::Withdraw(const std::string& lease_id) {
  const std::lock_guard lock(mutex_);
  if (Held* held = Find(lease_id)) GiveUp(*held);
}

void Desk::Inherit(const std::vector<SealedReport>& reports) {
  const std::lock_guard lock(mutex_);
  for (const SealedReport& report : reports) Send(report);
}

std::vector<SealedReport> Desk::Legacy() {
  const std::lock_guard lock(mutex_);
  legacy_changed_ = false;
  std::vector<SealedReport> legacy(outbox_.begin(), outbox_.end());
  for (const Held& held : leases_) legacy.push_back(held.reports.HandBack());
  return legacy;
}

void Desk::AwaitNewLegacy(const std::stop_token& stop, Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, stop, deadline, [this] { return legacy_changed_; });
}

Desk::Held* Desk::Find(Held::State state) {
  const auto found = std::ranges::find(leases_, state, &Held::state);
  return found == leases_.end() ? nullptr : &*found;
}

Desk::Held* Desk::Find(const std::string& lease_id) {
  const auto found =
      std::ranges::find_if(leases_, [&](const Held& held) { return held.lease.id() == lease_id; });
  return found == leases_.end() ? nullptr : &*found;
}

bool Desk::RunningIsWanted() {
  const Held* running = Find(Held::kRunning);
  return running != nullptr && running->wanted;
}

void Desk::Send(SealedReport report) {
  if (report == nullptr) return;
  if (Held* held = Find(report->lease_id())) held->contact_due = NextContact(held->lease);
  outbox_.push_back(std::move(report));
  legacy_changed_ = true;
  changed_.notify_all();
}

// The last tasks are left for End, so that a lease always ends with a report to settle.
void Desk::SealIfDue(Held& held) {
  if (Clock::now() >= held.contact_due && held.reports.next_task() < held.lease.end_task()) {
    Send(held.reports.Seal());
  }
}

void Desk::End(Held& held, const std::string& declined) {
  held.state = Held::kEnded;
  SealedReport last = held.reports.Seal();
  const bool finished = last != nullptr && held.reports.next_task() >= held.lease.end_task();
  Send(std::move(last));
  if (!finished) Send(held.reports.HandBack(declined));
}

void Desk::GiveUp(Held& held) {
  held.wanted = false;
  if (held.state == Held::kWaiting) End(held);
  changed_.notify_all();
}

// After a refusal the lease's later reports would be refused too, so only a hand-back is left.
void Desk::DropProgress(const std::string& lease_id) {
  bool hands_back = false;
  const size_t dropped = std::erase_if(outbox_, [&](const SealedReport& unsent) {
    if (unsent->lease_id() != lease_id) return false;
    hands_back = hands_back || unsent->hand_back();
    return !unsent->hand_back();
  });
  const Held* held = Find(lease_id);
  if (held != nullptr && dropped > 0 && !hands_back) Send(held->reports.HandBack());
}

void Desk::PlanFetch(const Held& running) {
  using Seconds = std::chrono::duration<double>;
  const v1::Lease& lease = running.lease;
  const Clock::time_point now = Clock::now();
  const uint64_t next_task = running.reports.next_task();
  if (std::exchange(paced_campaign_, lease.campaign_id()) != lease.campaign_id()) {
    seconds_per_task_.reset();
  }
  if (next_task > lease.first_task()) {
    seconds_per_task_ = Seconds(now - running.started_at).count() /
                        static_cast<double>(next_task - lease.first_task());
  }
  Seconds left = kFarOff;
  if (seconds_per_task_) {
    left = std::min(
        left, Seconds(*seconds_per_task_ * static_cast<double>(lease.end_task() - next_task)));
  }
  fetch_at_ = now + std::chrono::duration_cast<Clock::duration>(left) - fetch_ahead_;
}

std::optional<Desk::Errand> Desk::DueErrand(Clock::time_point& wake_at) {
  const Clock::time_point now = Clock::now();
  if (Held* running = Find(Held::kRunning)) SealIfDue(*running);
  if (!outbox_.empty()) return Errand{.kind = Errand::kReport, .report = outbox_.front()};
  if (outcome_) return leases_.empty() ? std::optional(Errand{}) : std::nullopt;

  Errand renewal{.kind = Errand::kRenew};
  Errand request{.kind = Errand::kAcquire};
  for (const Held& held : leases_) {
    request.lease_ids.push_back(held.lease.id());
    if (now >= held.contact_due) renewal.lease_ids.push_back(held.lease.id());
    wake_at = std::min(wake_at, held.contact_due);
  }
  if (!renewal.lease_ids.empty()) return renewal;

  const Clock::time_point acquire_at = AcquireTime();
  wake_at = std::min(wake_at, acquire_at);
  if (now < acquire_at) return std::nullopt;
  ask_at_once_ = false;
  ask_at_ = now;
  return request;
}

Desk::Clock::time_point Desk::AcquireTime() {
  if (!device_ready_ || paused_ || Find(Held::kWaiting) != nullptr ||
      leases_.size() >= kMaxLeasesPerWorker) {
    return Clock::now() + kFarOff;
  }
  const Clock::time_point allowed = ask_at_once_ ? Clock::time_point() : ask_at_;
  return Find(Held::kRunning) != nullptr ? std::max(allowed, fetch_at_) : allowed;
}

}  // namespace hailstone
