#include "cli/interruption.h"

#include "cli/exit.h"

namespace hailstone::cli {
namespace {

// Schedulers commonly allow five seconds between SIGTERM and SIGKILL.
constexpr std::chrono::milliseconds kTimeToStop{4500};

}  // namespace

Interruption::Interruption() : watcher_([this](os::Signal signal) { Receive(signal); }) {}

std::optional<os::Signal> Interruption::Await(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, deadline, [this] { return woken_ || !signals_.empty(); });
  if (signals_.empty()) return std::nullopt;
  const os::Signal signal = signals_.front();
  signals_.pop_front();
  return signal;
}

std::optional<os::Signal> Interruption::AwaitStop(Clock::time_point deadline) {
  std::optional<os::Signal> signal = Await(deadline);
  while (signal && !IsStop(*signal)) signal = Await(deadline);
  return signal;
}

void Interruption::Wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  changed_.notify_all();
}

void Interruption::Receive(os::Signal signal) {
  if (IsStop(signal)) {
    os::ExitAfter(stops_at_once_ ? std::chrono::milliseconds(0) : kTimeToStop,
                  kInterruptedExitStatus);
  }
  const std::lock_guard lock(mutex_);
  signals_.push_back(signal);
  changed_.notify_all();
}

}  // namespace hailstone::cli
