#include "server/grpc/coordinator_thread.h"

#include <spdlog/spdlog.h>

namespace hailstone {
namespace {

// Room for one call from each of 10,000 workers that come back together after an outage.
constexpr size_t kMaxQueuedCalls = 16'384;
constexpr size_t kMaxQueuedBytes = size_t{64} << 20;
// Enough to make the sync's cost vanish, and few enough that the first caller waits little.
constexpr size_t kMaxCallsPerCommit = 256;
constexpr std::chrono::seconds kTickInterval{1};
constexpr std::chrono::seconds kFailureLogInterval{30};

// Some codes tell a worker to give up, so a failed commit must not pass for one of them.
absl::Status AsRetryable(const absl::Status& status) {
  return absl::IsResourceExhausted(status) ? status : absl::InternalError(status.message());
}

}  // namespace

CoordinatorThread::CoordinatorThread(Coordinator& coordinator, std::function<void()> every_second)
    : coordinator_(coordinator),
      every_second_(std::move(every_second)),
      thread_([this] { Run(); }) {}

CoordinatorThread::~CoordinatorThread() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  arrived_.notify_one();
  thread_.join();
}

void CoordinatorThread::Post(Call call) {
  std::unique_lock lock(mutex_);
  if (queue_.size() >= kMaxQueuedCalls || queued_bytes_ + call.bytes > kMaxQueuedBytes) {
    lock.unlock();
    call.answer(absl::ResourceExhaustedError("the coordinator is busy"));
    return;
  }
  queued_bytes_ += call.bytes;
  queue_.push_back(std::move(call));
  lock.unlock();
  arrived_.notify_one();
}

void CoordinatorThread::Run() {
  Clock::time_point next_tick = Clock::now() + kTickInterval;
  while (true) {
    std::vector<Call> batch = TakeBatch(next_tick);
    if (!batch.empty()) {
      Commit(batch);
    } else if (const std::lock_guard lock(mutex_); closing_ && queue_.empty()) {
      return;
    }
    if (Clock::now() < next_tick) continue;
    if (const absl::Status ticked = coordinator_.Tick(); !ticked.ok()) LogFailure(ticked);
    every_second_();
    next_tick = Clock::now() + kTickInterval;
  }
}

std::vector<CoordinatorThread::Call> CoordinatorThread::TakeBatch(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  arrived_.wait_until(lock, deadline, [this] { return closing_ || !queue_.empty(); });
  std::vector<Call> batch;
  while (!queue_.empty() && batch.size() < kMaxCallsPerCommit) {
    queued_bytes_ -= queue_.front().bytes;
    batch.push_back(std::move(queue_.front()));
    queue_.pop_front();
  }
  return batch;
}

void CoordinatorThread::Commit(std::vector<Call>& batch) {
  std::vector<absl::Status> outcomes(batch.size());
  const absl::Status committed = coordinator_.Batch([&] {
    for (size_t i = 0; i < batch.size(); ++i) outcomes[i] = batch[i].run(coordinator_);
  });
  if (!committed.ok()) LogFailure(committed);
  for (size_t i = 0; i < batch.size(); ++i) {
    if (absl::IsInternal(outcomes[i])) LogFailure(outcomes[i]);
    batch[i].answer(committed.ok() ? outcomes[i] : AsRetryable(committed));
  }
}

void CoordinatorThread::LogFailure(const absl::Status& status) {
  if (Clock::now() < quiet_until_) return;
  quiet_until_ = Clock::now() + kFailureLogInterval;
  spdlog::error("{}", std::string(status.message()));
}

}  // namespace hailstone
