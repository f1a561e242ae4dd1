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

// An open device.
class Shift final : public RunControl {
 public:
  Shift(const WorkerDevice& device, Runners runners, Desk& desk, const WorkerOptions& options)
      : device_(device), runners_(std::move(runners)), desk_(desk), options_(options) {}

  // Returns at a pause, at the close, or when the device fails.
  absl::Status Work() {
    RETURN_IF_ERROR(SelfTestIfDue(*runners_.at(device_.kinds.front())));
    while (const std::optional<v1::Lease> lease = desk_.TakeLease()) {
      const absl::Status ran = Run(*lease);
      if (absl::IsFailedPrecondition(ran) || absl::IsInvalidArgument(ran)) {
        spdlog::warn("{}: declined {} work: {}", device_.label, lease->kind(),
                     std::string(ran.message()));
        desk_.Finish(std::string(ran.message()));
      } else {
        RETURN_IF_ERROR(ran);
        desk_.Finish("");
      }
    }
    return absl::OkStatus();
  }

  bool KeepGoing() override {
    PrepareNext();
    CountBusyTime();
    const auto rest = std::exchange(busy_, {}) * ((1 - options_.duty) / options_.duty);
    const bool wanted = desk_.Rest(std::chrono::duration_cast<Desk::Clock::duration>(rest));
    busy_since_ = Desk::Clock::now();
    return wanted;
  }

  bool Rests() const override { return options_.duty < 1; }

  void Publish(v1::Progress progress) override { desk_.Publish(std::move(progress)); }

 private:
  absl::Status Run(const v1::Lease& lease) {
    const auto runner = runners_.find(lease.kind());
    if (runner == runners_.end()) {
      return absl::FailedPreconditionError("this worker does not run that kind of job");
    }
    RETURN_IF_ERROR(SelfTestIfDue(*runner->second));
    busy_since_ = Desk::Clock::now();
    absl::Status ran = runner->second->Run(lease, *this);
    CountBusyTime();
    return ran;
  }

  absl::Status SelfTestIfDue(Runner& runner) {
    Desk::Clock::time_point& due = self_test_due_[&runner];
    if (Desk::Clock::now() < due) return absl::OkStatus();
    if (preparation_.valid()) preparation_.wait();
    if (const absl::Status tested = runner.SelfTest(); !tested.ok()) {
      return absl::InternalError(absl::StrCat("it failed its self-test: ", tested.message()));
    }
    due = Desk::Clock::now() + options_.timing.self_test_interval;
    return absl::OkStatus();
  }

  void PrepareNext() {
    if (preparation_.valid() &&
        preparation_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      return;
    }
    const std::optional<v1::Lease> next = desk_.LeaseToPrepare();
    if (!next || !runners_.contains(next->kind())) return;
    preparation_ = std::async(std::launch::async, &Runner::Prepare, runners_[next->kind()], *next);
  }

  void CountBusyTime() {
    busy_ += std::min<Desk::Clock::duration>(Desk::Clock::now() - busy_since_, kLongestBusyStretch);
  }

  const WorkerDevice& device_;
  Runners runners_;
  Desk& desk_;
  const WorkerOptions& options_;
  std::map<const Runner*, Desk::Clock::time_point> self_test_due_;
  Desk::Clock::time_point busy_since_;
  Desk::Clock::duration busy_{};  // Since the last rest.
  std::future<void> preparation_;
};

absl::Status WorkShift(const WorkerDevice& device, Desk& desk, const WorkerOptions& options) {
  try {
    ASSIGN_OR_RETURN(Runners runners, device.open());
    return Shift(device, std::move(runners), desk, options).Work();
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

}  // namespace

void RunDevice(const WorkerDevice& device, Desk& desk, const WorkerOptions& options) {
  while (desk.AwaitResume()) {
    const absl::Status worked = WorkShift(device, desk, options);
    if (worked.ok()) continue;
    desk.Close(absl::InternalError(absl::StrCat(device.label, " cannot work: ", worked.message())));
    desk.Finish("");
  }
}

}  // namespace hailstone
