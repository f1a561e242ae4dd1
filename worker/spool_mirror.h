#pragma once

#include <atomic>
#include <filesystem>
#include <thread>

#include "worker/shared_session.h"
#include "worker/spool.h"

namespace hailstone {

// Keeps a spool in step with a session, on a thread of its own, and adopts what dead processes
// leave. Nothing waits for it: a report is safe once it is either spooled or acknowledged.
class SpoolMirror {
 public:
  // Has made its first adoption when it returns.
  SpoolMirror(SharedSession& shared, const std::filesystem::path& owner_folder,
              Instant::duration adoption_interval);
  // Stores what is still unsent.
  ~SpoolMirror();

 private:
  void Follow(Instant::duration adoption_interval);
  void Adopt();
  void Store();

  SharedSession& shared_;
  std::atomic<bool> stopping_ = false;
  // These two are the thread's while it runs.
  Spool spool_;
  bool failing_ = false;
  std::thread thread_;
};

}  // namespace hailstone
