#include "worker/leasing/lease_queue.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/uint128.h"

namespace hailstone {
namespace {

// Longer than the short leases at a search's start, whose round trips are most of their time.
constexpr std::chrono::milliseconds kClearingDelay{100};

Instant NextContact(const v1::Lease& lease, Instant now) {
  constexpr uint32_t kShortestIntervalMs = 10;
  return now + std::chrono::milliseconds(std::max(lease.report_interval_ms(), kShortestIntervalMs));
}

// A block's tasks share its range evenly.
double NumbersPerTask(const v1::CollatzPlan& plan) {
  const Uint128 numbers = FromDecimal(plan.hi()).value_or(0) - FromDecimal(plan.lo()).value_or(0);
  return static_cast<double>(numbers) /
         std::exp2(plan.geometry().k() - plan.geometry().task_size());
}

}  // namespace

std::optional<v1::Lease> LeaseQueue::Start(Instant now) {
  HeldLease* next = Find(HeldLease::kWaiting);
  if (next == nullptr) return std::nullopt;
  next->state = HeldLease::kRunning;
  next->started_at = now;
  last_started_ = next->reports;
  held_back_.clear();
  ExpectEnd(*next, next->lease.first_task(), now);
  return next->lease;
}

void LeaseQueue::AddProgress(v1::Progress piece, Instant now) {
  HeldLease* running = Find(HeldLease::kRunning);
  if (running == nullptr) return;
  ExpectEnd(*running, piece.end_task(), now);
  Release(*running, std::move(piece), now);
}

void LeaseQueue::HoldBack(v1::Progress piece, Instant now) {
  const HeldLease* running = Find(HeldLease::kRunning);
  if (running == nullptr) return;
  ExpectEnd(*running, piece.end_task(), now);
  held_back_.push_back({std::move(piece), spot_checks_ + kSpotChecksToClear});
}

void LeaseQueue::NoteSpotChecks(uint32_t passed, Instant now) {
  spot_checks_ += passed;
  for (HeldLease& held : held_) {
    if (held.state == HeldLease::kUncleared && held.cleared_at <= spot_checks_) Clear(held, now);
    while (held.state == HeldLease::kRunning && !held_back_.empty() &&
           held_back_.front().cleared_at <= spot_checks_) {
      Release(held, std::move(held_back_.front().progress), now);
      held_back_.pop_front();
    }
  }
}

void LeaseQueue::Finish(Instant now, const std::string& declined) {
  if (IsUnclearedUnwanted()) HandBackUncleared(now);
  HeldLease* running = Find(HeldLease::kRunning);
  if (running == nullptr) return;
  if (held_back_.empty() || FinishWouldDrop()) return End(*running, now, declined);
  running->state = HeldLease::kUncleared;
  running->finished_at = now;
  running->cleared_at = held_back_.back().cleared_at;
  for (HeldPiece& piece : std::exchange(held_back_, {})) {
    piece.progress.set_uncleared(true);
    Release(*running, std::move(piece.progress), now);
  }
  Send(*running, running->reports.Seal(), now);
}

bool LeaseQueue::IsUnclearedUnwanted() const {
  const HeldLease* uncleared = First(HeldLease::kUncleared);
  return uncleared != nullptr && !uncleared->wanted;
}

bool LeaseQueue::FinishWouldDrop() const {
  if (IsUnclearedUnwanted()) return true;
  const HeldLease* running = First(HeldLease::kRunning);
  return running != nullptr && !held_back_.empty() &&
         (!running->wanted || held_back_.back().progress.end_task() < running->lease.end_task());
}

void LeaseQueue::HandBackUncleared(Instant now) {
  while (HeldLease* uncleared = Find(HeldLease::kUncleared)) End(*uncleared, now);
}

void LeaseQueue::Fail(v1::DeviceFault fault, Instant now) {
  HeldLease* running = Find(HeldLease::kRunning);
  if (fault.first_doubted_lease_id().empty()) {
    if (running == nullptr) return;
    fault.set_first_doubted_lease_id(running->lease.id());
  }
  if (!last_started_) return;
  // Leases go in the order that they came, so one that has gone is older than all of these.
  bool doubted = Find(fault.first_doubted_lease_id()) == nullptr;
  outbox_.Add(last_started_->HandBack(fault));
  if (running != nullptr) running->state = HeldLease::kEnded;
  for (HeldLease& held : held_) {
    doubted = doubted || held.lease.id() == fault.first_doubted_lease_id();
    if (doubted) Abandon(held, now);
  }
}

void LeaseQueue::Add(const v1::Lease& lease, Instant now) {
  held_.push_back({lease, LeaseReports(lease), NextContact(lease, now)});
}

void LeaseQueue::Withdraw(const std::string& lease_id, Instant now) {
  HeldLease* held = Find(lease_id);
  if (held == nullptr) return;
  held->wanted = false;
  if (held->state == HeldLease::kWaiting) End(*held, now);
}

void LeaseQueue::NoteRenewed(const std::string& lease_id, Instant now) {
  if (HeldLease* held = Find(lease_id)) held->contact_due = NextContact(held->lease, now);
}

// The last tasks are left for End, so that a lease always ends with a report to settle.
void LeaseQueue::SealIfDue(Instant now) {
  HeldLease* running = Find(HeldLease::kRunning);
  if (running != nullptr && now >= running->contact_due &&
      running->reports.next_task() < running->lease.end_task()) {
    Send(*running, running->reports.Seal(), now);
  }
}

Instant LeaseQueue::DueTime(const SealedReport& report) const {
  const auto cleared = std::ranges::find(held_, report, &HeldLease::clearing);
  return cleared != held_.end() && cleared->wanted ? cleared->contact_due : kAtOnce;
}

bool LeaseQueue::Settle(const SealedReport& report, const v1::ReportResponse& response,
                        Instant now) {
  outbox_.Remove(report);
  const std::string& id = report->lease_id();
  HeldLease* held = Find(id);
  if (response.outcome() == v1::ReportResponse::OUTCOME_REFUSED) {
    // The lease's later reports would be refused too.
    if (held != nullptr) Abandon(*held, now);
    outbox_.DropProgress(id);
  } else if (response.stop()) {
    Withdraw(id, now);
  }
  if (outbox_.Holds(id)) return false;
  if (held != nullptr && held->state != HeldLease::kEnded)
    return held->state == HeldLease::kUncleared;
  held_.remove_if([held](const HeldLease& each) { return &each == held; });
  return true;
}

const LeaseQueue::HeldLease* LeaseQueue::First(HeldLease::State state) const {
  const auto found = std::ranges::find(held_, state, &HeldLease::state);
  return found == held_.end() ? nullptr : &*found;
}

LeaseQueue::HeldLease* LeaseQueue::Find(HeldLease::State state) {
  return const_cast<HeldLease*>(First(state));
}

LeaseQueue::HeldLease* LeaseQueue::Find(const std::string& lease_id) {
  const auto found = std::ranges::find_if(
      held_, [&](const HeldLease& held) { return held.lease.id() == lease_id; });
  return found == held_.end() ? nullptr : &*found;
}

void LeaseQueue::Clear(HeldLease& uncleared, Instant now) {
  v1::Progress nothing_more;
  nothing_more.set_first_task(uncleared.lease.end_task());
  nothing_more.set_end_task(uncleared.lease.end_task());
  Release(uncleared, std::move(nothing_more), now);
  uncleared.state = HeldLease::kEnded;
  uncleared.clearing = uncleared.reports.Seal();
  uncleared.contact_due = std::min(uncleared.contact_due, now + kClearingDelay);
  outbox_.Add(uncleared.clearing);
}

void LeaseQueue::Release(HeldLease& held, v1::Progress piece, Instant now) {
  for (SealedReport& report : held.reports.Add(std::move(piece)))
    Send(held, std::move(report), now);
  SealIfDue(now);
}

void LeaseQueue::Send(HeldLease& held, SealedReport report, Instant now) {
  if (report == nullptr) return;
  held.contact_due = NextContact(held.lease, now);
  outbox_.Add(std::move(report));
}

void LeaseQueue::End(HeldLease& held, Instant now, const std::string& declined) {
  held.state = HeldLease::kEnded;
  SealedReport last = held.reports.Seal();
  const bool finished = last != nullptr && held.reports.next_task() >= held.lease.end_task();
  Send(held, std::move(last), now);
  if (!finished) Send(held, held.reports.HandBack(declined), now);
}

// Leaves nothing to send of the lease but a hand-back.
void LeaseQueue::Abandon(HeldLease& held, Instant now) {
  if (held.state != HeldLease::kEnded) End(held, now);
  if (outbox_.DropProgress(held.lease.id())) Send(held, held.reports.HandBack(), now);
}

void LeaseQueue::ExpectEnd(const HeldLease& running, uint64_t next_task, Instant now) {
  using Seconds = std::chrono::duration<double>;
  // Any longer is as good as never, and could overflow the clock.
  constexpr Seconds kLongest = std::chrono::hours(24 * 365);
  const v1::Lease& lease = running.lease;
  if (std::exchange(paced_campaign_, lease.campaign_id()) != lease.campaign_id()) {
    seconds_per_task_.reset();
    numbers_per_second_.reset();
  }
  if (next_task > lease.first_task()) {
    seconds_per_task_ = Seconds(now - running.started_at).count() /
                        static_cast<double>(next_task - lease.first_task());
    if (lease.has_collatz() && *seconds_per_task_ > 0) {
      numbers_per_second_ = NumbersPerTask(lease.collatz().plan()) / *seconds_per_task_;
    }
  }
  Seconds left = kLongest;
  if (seconds_per_task_) {
    left = std::min(
        left, Seconds(*seconds_per_task_ * static_cast<double>(lease.end_task() - next_task)));
  }
  expected_end_ = now + std::chrono::duration_cast<Instant::duration>(left);
}

}  // namespace hailstone
