#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "common/mutex.h"
#include "server/coordinator.h"

namespace hailstone {

struct CoordinatorCall {
  std::function<absl::Status(Coordinator&)> run;
  // Told the outcome exactly once: after the commit, or at once if the queue is full.
  std::function<void(const absl::Status&)> answer;
  size_t bytes = 0;
};

// The calls that wait for one kind of thread. Thread-safe.
class CallQueue {
 public:
  // Answers it at once if there is no room.
  void Offer(CoordinatorCall call);
  // For a call that was let in before.
  void Push(CoordinatorCall call);

  // Waits for some. Empty once it is closed and has no more.
  std::vector<CoordinatorCall> Take(size_t most);
  void Close();

 private:
  Mutex mutex_;
  ConditionVariable changed_;
  std::deque<CoordinatorCall> calls_ ABSL_GUARDED_BY(mutex_);
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace hailstone
