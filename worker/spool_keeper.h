#pragma once

#include <filesystem>
#include <thread>

#include "worker/desk.h"
#include "worker/spool.h"

namespace hailstone {

// Keeps a spool in step with a desk, on a thread of its own, and adopts what dead processes leave.
// Nothing waits for it: a report is safe once it is either spooled or acknowledged.
class SpoolKeeper {
 public:
  // Has made its first adoption when it returns.
  SpoolKeeper(Desk& desk, const std::filesystem::path& owner_folder,
              Desk::Clock::duration adoption_interval);
  // Stores what is still unsent.
  ~SpoolKeeper();

 private:
  void Keep(const std::stop_token& stop, Desk::Clock::duration adoption_interval);
  void Adopt();
  void Store();

  Desk& desk_;
  Spool spool_;
  bool failing_ = false;
  std::jthread thread_;
};

}  // namespace hailstone
