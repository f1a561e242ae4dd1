#include "worker/device_loop.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <future>
#include <utility>

#include "absl/strings/str_cat.h"

namespace hailstone {
namespace {

// A longer stretch between launches was a build on the host, which earns the device no rest.
constexpr std::chrono::seconds kLongestBusyStretch{2};

// Work that fails this often before it gets anywhere, on a device that passes its self-test in
// between, is declined, so that other campaigns get their turn.
constexpr int kFailuresToDecline = 4;
// A declined benchmark is never offered again, so its faults get half an hour of back-off to pass,
// or two minutes in a job.
constexpr int kFailuresToDeclineBenchmark = 15;
constexpr int kFailuresToDeclineBenchmarkInJob = 8;
// A worker that exits when it is idle is somebody's job, which must end.
constexpr int kFailuresToEndJob = 5;

// The one kind of job that has spot checks. A benchmark's answer is verified whole.
constexpr char kSearchKind[] = "collatz";

using HeldLease = LeaseQueue::HeldLease;

bool ShouldStopLease(const CoordinatorSession& session) {
  const HeldLease* running = session.leases().First(HeldLease::kRunning);
  return running == nullptr || !running->wanted;
}

bool ShouldCloseDevice(const CoordinatorSession& session) {
  return session.paused() || IsClosed(session);
}

bool HasWaitingLease(const CoordinatorSession& session) {
  return session.leases().First(HeldLease::kWaiting) != nullptr;
}

bool NeedsDevice(const CoordinatorSession& session) {
  return ShouldCloseDevice(session) || HasWaitingLease(session) || !IsDeviceIdle(session);
}

bool IsDecline(const absl::Status& status) {
  return absl::IsFailedPrecondition(status) || absl::IsInvalidArgument(status);
}

// Wrong results, or a device on which even the self-test cannot fit.
bool IsLasting(const absl::Status& failure) {
  return absl::IsDataLoss(failure) || IsDecline(failure);
}

class DeviceLoop final : public RunControl {
 public:
  DeviceLoop(const WorkerDevice& device, SharedSession& shared, const WorkerOptions& options,
             const std::function<void(const std::string&)>& on_decline)
      : device_(device), shared_(shared), options_(options), on_decline_(on_decline) {}

  void Run() {
    while (AwaitResume()) {
      const absl::Status worked = OpenAndWork();
      const bool retries = !worked.ok() && TakeFailure(worked);
      shared_.Change([](auto& session, Instant now) { session.leases().HandBackUncleared(now); });
      preparation_ = {};
      self_test_due_.clear();
      runners_.clear();
      if (retries) AwaitRetry(worked);
    }
  }

  bool KeepGoing() override {
    PrepareNext();
    CountBusyTime();
    const auto rest = std::exchange(busy_, {}) * ((1 - options_.duty) / options_.duty);
    const bool stop = shared_.Await(
        ShouldStopLease, SteadyNow() + std::chrono::duration_cast<Instant::duration>(rest));
    busy_since_ = SteadyNow();
    return !stop;
  }

  bool Rests() const override { return options_.duty < 1; }

  void Publish(v1::Progress progress) override {
    false_starts_.erase(lease_->campaign_id());
    shared_.Await([](const CoordinatorSession& session) {
      return !session.leases().outbox().IsFull() || ShouldStopLease(session);
    });
    shared_.Change([&](CoordinatorSession& session, Instant now) {
      if (lease_->has_benchmark()) return session.leases().AddProgress(std::move(progress), now);
      session.leases().HoldBack(std::move(progress), now);
    });
  }

  void NoteSpotChecks(uint32_t passed) override {
    shared_.Change(
        [&](auto& session, Instant now) { session.leases().NoteSpotChecks(passed, now); });
  }

 private:
  // False once closed.
  bool AwaitResume() {
    if (shared_.Read(ShouldCloseDevice)) device_.release();
    shared_.Await([](const auto& session) { return !session.paused() || IsClosed(session); });
    return !shared_.Read(IsClosed);
  }

  // Returns at a pause, at the close, or when the device fails.
  absl::Status OpenAndWork() try {
    absl::StatusOr<Runners> opened = device_.open();
    if (!opened.ok()) return absl::UnavailableError(opened.status().message());
    runners_ = *std::move(opened);
    RETURN_IF_ERROR(SelfTestIfDue(device_.kinds.front()));
    if (std::exchange(recovering_, false)) {
      spdlog::info("{}: passed its self-test, and works again", device_.label);
    }
    for (bool ready = true; ready;) {
      if (ShouldClearBySelfTest()) {
        RETURN_IF_ERROR(SelfTest(kSearchKind));
        // The request carries the clearings.
        shared_.Change([](auto& session, Instant /*now*/) { session.AskAgain(); });
      }
      lease_ = shared_.Change([&](CoordinatorSession& session, Instant now) {
        ready = !ShouldCloseDevice(session);
        session.SetDeviceReady(ready);
        return session.leases().Start(now);
      });
      if (!lease_) {
        if (ready) shared_.Await(NeedsDevice);
        continue;
      }
      if (runners_.contains(lease_->kind())) RETURN_IF_ERROR(SelfTestIfDue(lease_->kind()));
      RETURN_IF_ERROR(SettleLease(RunLease()));
    }
    return absl::OkStatus();
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }

  // Ends a lease that was worked or is declined, and passes on the device's failure.
  absl::Status SettleLease(const absl::Status& ran) {
    const bool failed = !ran.ok() && !IsDecline(ran);
    if (failed && IsLasting(ran)) return ran;
    if (failed && ++false_starts_[lease_->campaign_id()] < FailuresToDecline()) {
      benchmark_failed_ = lease_->has_benchmark();
      return ran;
    }
    failures_ = 0;
    const std::string declined(ran.message());
    if (!ran.ok()) {
      spdlog::warn("{}: declined {} work: {}", device_.label, lease_->kind(), declined);
      on_decline_(declined);
    }
    shared_.Change([&](CoordinatorSession& session, Instant now) {
      if (failed) session.SetDeviceReady(false);
      session.leases().Finish(now, declined);
    });
    return failed ? ran : absl::OkStatus();
  }

  int FailuresToDecline() const {
    if (!lease_->has_benchmark()) return kFailuresToDecline;
    return options_.exit_when_idle ? kFailuresToDeclineBenchmarkInJob : kFailuresToDeclineBenchmark;
  }

  absl::Status RunLease() {
    const auto runner = runners_.find(lease_->kind());
    if (runner == runners_.end()) {
      return absl::FailedPreconditionError("this worker does not run that kind of job");
    }
    busy_since_ = SteadyNow();
    absl::Status ran = runner->second->Run(*lease_, *this);
    CountBusyTime();
    if (absl::IsDataLoss(ran)) first_doubted_ = lease_->id();
    if (!lease_->has_benchmark() && first_since_self_test_.empty()) {
      first_since_self_test_ = lease_->id();
    }
    const auto would_drop = [](const auto& session) { return session.leases().FinishWouldDrop(); };
    return ran.ok() && shared_.Read(would_drop) ? SelfTest(lease_->kind()) : ran;
  }

  // The next search's spot checks would clear the finished leases at no cost.
  bool ShouldClearBySelfTest() const {
    const Instant now = SteadyNow();
    const auto can_wait = [&](const CoordinatorSession& session) {
      const HeldLease* uncleared = session.leases().First(HeldLease::kUncleared);
      const HeldLease* next = session.leases().First(HeldLease::kWaiting);
      return uncleared == nullptr ||
             (next != nullptr && !next->lease.has_benchmark() &&
              now - uncleared->finished_at < options_.timing.longest_uncleared);
    };
    const auto knows = [&](const auto& session) {
      return can_wait(session) || session.IsSilentUntil(now + options_.timing.patience_for_lease);
    };
    shared_.Await(knows, now + options_.timing.patience_for_lease);
    return !shared_.Read(can_wait);
  }

  absl::Status SelfTestIfDue(const std::string& kind) {
    const bool is_due = SteadyNow() >= self_test_due_[runners_.at(kind).get()];
    return is_due ? SelfTest(kind) : absl::OkStatus();
  }

  absl::Status SelfTest(const std::string& kind) {
    Runner& runner = *runners_.at(kind);
    if (preparation_.valid()) preparation_.wait();
    if (absl::Status tested = runner.SelfTest(); !tested.ok()) {
      if (!IsLasting(tested)) return tested;
      // It has seen what the spot checks did not, so what they cleared is in doubt too.
      if (absl::IsDataLoss(tested)) first_doubted_ = first_since_self_test_;
      return {tested.code(), absl::StrCat("it failed its self-test: ", tested.message())};
    }
    if (kind == kSearchKind) {
      first_since_self_test_.clear();
      NoteSpotChecks(kSpotChecksToClear);
    }
    self_test_due_[&runner] = SteadyNow() + options_.timing.self_test_interval;
    return absl::OkStatus();
  }

  // Says whether the device is to be tried again.
  bool TakeFailure(const absl::Status& failure) {
    ++failures_;
    // A benchmark's failures have an end of their own, which leaves the device to other work.
    const bool counts = !std::exchange(benchmark_failed_, false) && options_.exit_when_idle;
    if (IsLasting(failure) || (counts && failures_ >= kFailuresToEndJob)) {
      StopForGood(failure);
      return false;
    }
    return shared_.Change([&](CoordinatorSession& session, Instant now) {
      session.SetDeviceFailing(std::string(failure.message()));
      session.leases().Finish(now);
      return !IsClosed(session);
    });
  }

  // Hands back the lease that was fetched ahead, and one that is still on its way.
  void AwaitRetry(const absl::Status& failure) {
    const std::chrono::milliseconds wait = device_.retries.After(failures_ - 1);
    spdlog::warn("{}: {}; trying again in {:g} s", device_.label, std::string(failure.message()),
                 std::chrono::duration<double>(wait).count());
    recovering_ = true;
    const Instant due = SteadyNow() + wait;
    const auto calls_for_action = [](const CoordinatorSession& session) {
      return IsClosed(session) || HasWaitingLease(session);
    };
    while (shared_.Await(calls_for_action, due) && !shared_.Read(IsClosed)) {
      shared_.Change([](CoordinatorSession& session, Instant now) {
        const HeldLease* waiting = session.leases().First(HeldLease::kWaiting);
        if (waiting != nullptr) session.leases().Withdraw(waiting->lease.id(), now);
      });
    }
  }

  void StopForGood(const absl::Status& failure) {
    shared_.Change([&](CoordinatorSession& session, Instant now) {
      if (first_doubted_) {
        v1::DeviceFault fault;
        fault.set_reason(std::string(failure.message()));
        fault.set_first_doubted_lease_id(*first_doubted_);
        session.leases().Fail(std::move(fault), now);
      }
      session.Close(
          absl::InternalError(absl::StrCat(device_.label, " cannot work: ", failure.message())),
          now);
      session.leases().Finish(now);
    });
  }

  // Each lease that is fetched ahead, once.
  void PrepareNext() {
    if (preparation_.valid() &&
        preparation_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      return;
    }
    const auto next = shared_.Read([&](const auto& session) -> std::optional<v1::Lease> {
      const HeldLease* waiting = session.leases().First(HeldLease::kWaiting);
      if (waiting == nullptr || waiting->lease.id() == prepared_id_) return std::nullopt;
      return waiting->lease;
    });
    if (!next || !runners_.contains(next->kind())) return;
    prepared_id_ = next->id();
    preparation_ = std::async(std::launch::async, &Runner::Prepare, runners_[next->kind()], *next);
  }

  void CountBusyTime() {
    busy_ += std::min<Instant::duration>(SteadyNow() - busy_since_, kLongestBusyStretch);
  }

  const WorkerDevice& device_;
  SharedSession& shared_;
  const WorkerOptions& options_;
  const std::function<void(const std::string&)>& on_decline_;

  // While the device is open.
  Runners runners_;
  std::map<const Runner*, Instant> self_test_due_;
  std::future<void> preparation_;

  std::optional<v1::Lease> lease_;
  std::string prepared_id_;
  Instant busy_since_;
  Instant::duration busy_{};                  // Since the last rest.
  std::string first_since_self_test_;         // Among the leases of searches.
  std::optional<std::string> first_doubted_;  // Set when the device gives wrong results.

  int failures_ = 0;  // Since a lease last ended without one.
  bool benchmark_failed_ = false;
  bool recovering_ = false;
  std::map<uint64_t, int> false_starts_;  // By campaign: its failures since it last made progress.
};

}  // namespace

void StartOpening(WorkerDevice& device) {
  const auto first = std::make_shared<std::future<absl::StatusOr<Runners>>>(
      std::async(std::launch::async, device.open));
  device.open = [first, open = device.open] { return first->valid() ? first->get() : open(); };
  device.release = [first, release = device.release] {
    *first = {};  // Waits for it.
    release();
  };
}

void RunDevice(const WorkerDevice& device, SharedSession& shared, const WorkerOptions& options,
               const std::function<void(const std::string& reason)>& on_decline) {
  DeviceLoop(device, shared, options, on_decline).Run();
}

}  // namespace hailstone
