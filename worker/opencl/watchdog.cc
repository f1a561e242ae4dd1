#include "worker/opencl/watchdog.h"

#include <spdlog/spdlog.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "absl/strings/str_format.h"
#include "common/mutex.h"
#include "os/process.h"

namespace hailstone::opencl {
namespace {

void LogHang(const absl::Status& hang) { spdlog::error(std::string(hang.message())); }

std::atomic<bool> commands_are_slow = false;
std::atomic<void (*)(const absl::Status&)> report_hang = LogHang;

class Watchdog {
 public:
  using Calls = std::list<DriverCall::Entry>;

  // Never destroyed, since its thread runs until the process ends.
  static Watchdog& Get() {
    static auto* const watchdog = new Watchdog;
    return *watchdog;
  }

  Calls::iterator Add(const DriverCall::Entry& call) {
    const MutexLock lock(mutex_);
    return calls_.insert(calls_.end(), call);
  }

  void Remove(Calls::iterator call) {
    const MutexLock lock(mutex_);
    calls_.erase(call);
  }

 private:
  Watchdog() { std::thread(&Watchdog::Watch, this).detach(); }

  void Watch() {
    os::HoldSignals();
    absl::Status hang;
    while (hang.ok()) {
      std::this_thread::sleep_for(std::chrono::seconds(1));
      hang = CountSecond();
    }
    report_hang.load()(hang);
    os::ExitNow(1);
  }

  absl::Status CountSecond() {
    const MutexLock lock(mutex_);
    for (DriverCall::Entry& call : calls_) {
      if (++call.waited <= call.patience) continue;
      return absl::DeadlineExceededError(
          absl::StrFormat("%s: the driver has hung for %d s", call.action, call.patience));
    }
    return absl::OkStatus();
  }

  Mutex mutex_;
  Calls calls_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

DriverCall::DriverCall(std::string_view action, Patience patience)
    : entry_(Watchdog::Get().Add({action, commands_are_slow ? kSlow : patience, 0})) {}

DriverCall::~DriverCall() { Watchdog::Get().Remove(entry_); }

void ExpectSlowCommands() { commands_are_slow = true; }

void OnHungDriver(void (*report)(const absl::Status& hang)) { report_hang = report; }

}  // namespace hailstone::opencl
