// The worker: every chosen device of one host, each with its own identity, threads and connection,
// so that one can fail without the others.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "rpc/api.h"
#include "worker/device_loop.h"
#include "worker/options.h"

namespace hailstone {

// Thread-safe.
class Crew {
 public:
  // Starts work. `on_finished` is called, on any thread, once no device is left working.
  Crew(
      std::vector<WorkerDevice> devices, const std::function<std::unique_ptr<WorkerApi>()>& connect,
      WorkerOptions options, std::function<void()> on_finished = [] {});
  // Stops, and unlike Wait also waits for any kernel build under way.
  ~Crew();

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

  const WorkerOptions options_;
  const std::function<void()> on_finished_;
  std::vector<std::unique_ptr<Member>> members_;

  mutable std::mutex mutex_;
  std::condition_variable member_finished_;
  std::vector<absl::Status> outcomes_;
};

}  // namespace hailstone
