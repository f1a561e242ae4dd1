#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "server/coordinator.h"

namespace hailstone {

// The one thread that uses a Coordinator. Calls that arrive during a commit share the next one.
// Thread-safe.
class CoordinatorThread {
 public:
  struct Call {
    std::function<absl::Status(Coordinator&)> run;
    // Told the outcome exactly once: after the commit, or at once if the queue is full.
    std::function<void(const absl::Status&)> answer;
    size_t bytes = 0;
  };

  // `every_second` runs after each Coordinator::Tick.
  CoordinatorThread(Coordinator& coordinator, std::function<void()> every_second);
  // Answers the calls that are waiting first.
  ~CoordinatorThread();

  void Post(Call call);

 private:
  using Clock = std::chrono::steady_clock;

  void Run();
  // Empty at `deadline`, or when closing.
  std::vector<Call> TakeBatch(Clock::time_point deadline);
  void Commit(std::vector<Call>& batch);
  void LogFailure(const absl::Status& status);

  Coordinator& coordinator_;
  const std::function<void()> every_second_;
  Clock::time_point quiet_until_;

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Call> queue_;
  size_t queued_bytes_ = 0;
  bool closing_ = false;

  std::thread thread_;
};

}  // namespace hailstone
