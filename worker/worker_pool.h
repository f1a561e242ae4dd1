// The worker: every chosen device of one host, each with its own identity, threads and connection,
// so that one can fail without the others.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/mutex.h"
#include "rpc/api.h"
#include "worker/device_loop.h"
#include "worker/leasing/options.h"

namespace hailstone {

// Thread-safe.
class WorkerPool {
 public:
  // Starts work. `on_finished` is called, on any thread, once no device is left working.
  WorkerPool(
      std::vector<WorkerDevice> devices, const std::function<std::unique_ptr<WorkerApi>()>& connect,
      WorkerOptions options, std::function<void()> on_finished = [] {});
  // Stops, and unlike Wait also waits for any kernel build under way.
  ~WorkerPool();

  // A pause hands every lease back and frees the devices.
  void SetPaused(bool paused);

  // Reports what is done and hands back the rest. Wait then returns within the network's grace.
  void Stop();

  bool finished() const;
  // Fails only if every device did.
  absl::Status Wait();

  // Why work was last declined; empty if none was.
  std::string LastDecline() const;

 private:
  struct Member;
  void Supervise(Member& member);
  // Says whether that member was the last.
  bool NoteFinished(const absl::Status& outcome);

  const WorkerOptions options_;
  const std::function<void()> on_finished_;
  std::vector<std::unique_ptr<Member>> members_;

  mutable Mutex mutex_;
  ConditionVariable member_finished_;
  std::vector<absl::Status> outcomes_ ABSL_GUARDED_BY(mutex_);
  std::string last_decline_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace hailstone
