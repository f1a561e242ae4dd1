// Does the coordinator's chores, on a thread of low priority for each core.
#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

#include "server/call_queue.h"

namespace hailstone {

class ChoreThreads {
 public:
  // `write` passes a call to the writer, whose bell this is.
  ChoreThreads(ChoreBell& bell, std::function<void(CoordinatorCall)> write);
  // Cuts the chores short, and stores what they have done.
  ~ChoreThreads();

 private:
  void Work();
  // False if there was none, or it could not be stored.
  bool DoOne();
  absl::Status Call(std::function<absl::Status(Coordinator&)> run) const;

  ChoreBell& bell_;
  const std::function<void(CoordinatorCall)> write_;
  std::atomic<bool> closing_ = false;
  std::atomic<int> waiting_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace hailstone
