#pragma once

#include <memory>
#include <utility>

#include "common/mutex.h"
#include "rpc/client.h"

namespace hailstone {

// Holds a client that one thread replaces while another may cancel it.
class ClientSlot {
 public:
  // After Cancel, the newcomer is cancelled too.
  void Set(std::shared_ptr<WorkerClient> client) {
    const MutexLock lock(mutex_);
    client_ = std::move(client);
    if (cancelled_ && client_) client_->Cancel();
  }

  std::shared_ptr<WorkerClient> Get() const {
    const MutexLock lock(mutex_);
    return client_;
  }

  void Cancel() {
    const MutexLock lock(mutex_);
    cancelled_ = true;
    if (client_) client_->Cancel();
  }

 private:
  mutable Mutex mutex_;
  std::shared_ptr<WorkerClient> client_ ABSL_GUARDED_BY(mutex_);
  bool cancelled_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace hailstone
