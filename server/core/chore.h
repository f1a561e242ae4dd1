// Long arithmetic that a campaign needs of the coordinator itself. The writer hands it out and
// stores its result, and in between it runs on a spare core. The ledger says what is still to do,
// so a chore that is lost is simply handed out again.
#pragma once

#include <functional>

#include "common/mutex.h"

namespace hailstone {

struct Context;

class Chore {
 public:
  // Why a chore should end now, and leave the rest for later.
  struct Calls {
    std::function<bool()> stop;
    std::function<bool()> share;  // Other threads have nothing to do.
  };

  virtual ~Chore() = default;

  // On any thread, for some seconds at most.
  virtual void Run(const Calls& calls) = 0;
  virtual void Store(Context& context) const = 0;
};

// Wakes a thread to ask for a chore. Thread-safe.
class ChoreBell {
 public:
  void Ring() {
    const MutexLock lock(mutex_);
    rung_ = true;
    changed_.NotifyOne();
  }

  void Wait() {
    const MutexLock lock(mutex_);
    while (!rung_) changed_.Wait(mutex_);
    rung_ = false;
  }

 private:
  Mutex mutex_;
  ConditionVariable changed_;
  bool rung_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace hailstone
