#include "server/call_queue.h"

namespace hailstone {
namespace {

// Room for one call from each of 10,000 workers that come back together after an outage.
constexpr size_t kMaxQueuedCalls = 16'384;
constexpr size_t kMaxQueuedBytes = size_t{64} << 20;

}  // namespace

void CallQueue::Offer(CoordinatorCall call) {
  bool has_room = false;
  {
    const MutexLock lock(mutex_);
    has_room = calls_.size() < kMaxQueuedCalls && bytes_ + call.bytes <= kMaxQueuedBytes;
  }
  if (has_room) return Push(std::move(call));
  call.answer(absl::ResourceExhaustedError("the coordinator is busy"));
}

void CallQueue::Push(CoordinatorCall call) {
  {
    const MutexLock lock(mutex_);
    bytes_ += call.bytes;
    calls_.push_back(std::move(call));
  }
  changed_.NotifyAll();
}

std::vector<CoordinatorCall> CallQueue::Take(size_t most) {
  const MutexLock lock(mutex_);
  while (calls_.empty() && !closed_) changed_.Wait(mutex_);
  std::vector<CoordinatorCall> taken;
  for (; !calls_.empty() && taken.size() < most; calls_.pop_front()) {
    bytes_ -= calls_.front().bytes;
    taken.push_back(std::move(calls_.front()));
  }
  return taken;
}

void CallQueue::Close() {
  const MutexLock lock(mutex_);
  closed_ = true;
  changed_.NotifyAll();
}

}  // namespace hailstone
