// What the parts of the failing driver share.
#pragma once

#include <CL/cl.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <sstream>

#include "common/mutex.h"
#include "tests/failing_device/driver/failing_driver.h"
#include "worker/collatz/device_types.h"

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace hailstone {

class FaultSchedule {
 public:
  FaultSchedule() {
    const char* text = std::getenv("FAILING_DRIVER");
    std::istringstream(text == nullptr ? "" : text) >> fault_.kind >> fault_.target >>
        fault_.every >> fault_.after >> fault_.below;
  }

  void Set(const DriverFault& fault) {
    const MutexLock lock(mutex_);
    fault_ = fault;
    launches_.clear();
    chances_ = 0;
  }

  void NoteBatch(const collatz::BatchArguments& batch) {
    const MutexLock lock(mutex_);
    if (batch.first_a.value() << batch.k >= fault_.below) return;
    fault_.below = 0;
    launches_.clear();
  }

  void NoteLaunch(const std::string& kernel) {
    const MutexLock lock(mutex_);
    ++launches_[kernel];
    ++launches_["any"];
  }

  bool Strikes(const std::string& kind, const std::string& kernel = "any") {
    const MutexLock lock(mutex_);
    return kind == fault_.kind && (fault_.target == "any" || fault_.target == kernel) &&
           fault_.below == 0 && launches_["any"] >= fault_.after &&
           (switch_ == nullptr || access(switch_, F_OK) == 0) && ++chances_ % fault_.every == 0;
  }

  // Takes the switch away, so that only one process is struck.
  bool StrikesOnce(const std::string& kind, const std::string& kernel = "any") {
    return Strikes(kind, kernel) && (switch_ == nullptr || unlink(switch_) == 0);
  }

  // Altering an answer takes a blocking read, which would hide the other faults' timing.
  bool Miscounts() {
    const MutexLock lock(mutex_);
    return fault_.kind == "count" || fault_.kind == "checksum" || fault_.kind.ends_with("findings");
  }

  std::string kind() {
    const MutexLock lock(mutex_);
    return fault_.kind;
  }

  int strikes() {
    const MutexLock lock(mutex_);
    return chances_ / fault_.every;
  }

  int launches(const std::string& kernel) {
    const MutexLock lock(mutex_);
    return launches_[kernel];
  }

 private:
  const char* const switch_ = std::getenv("FAILING_DRIVER_SWITCH");
  Mutex mutex_;
  DriverFault fault_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, int> launches_ ABSL_GUARDED_BY(mutex_);
  int chances_ ABSL_GUARDED_BY(mutex_) = 0;
};

inline FaultSchedule& Schedule() {
  static auto* const schedule = new FaultSchedule;
  return *schedule;
}

// What a launch in groups of this size returns in place of running, unless that is CL_SUCCESS.
cl_int BreakDownAtLaunch(const std::string& kernel, size_t group);

void HangIfStruck(const char* kind);

}  // namespace hailstone
