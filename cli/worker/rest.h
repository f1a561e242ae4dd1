// When a worker should leave the machine to its owner.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "cli/worker/hours.h"
#include "os/gpu_use.h"

namespace hailstone::cli {

// How often to ask RestRules.
inline constexpr std::chrono::seconds kRestCheckInterval{3};

// Decides whether another program is using a GPU. A desktop's own drawing is too little to count,
// and a game's loading screen too short to end the rest.
class GpuRivals {
 public:
  // With `ids_may_differ`, NVIDIA may know the worker's processes by other ids than their own.
  explicit GpuRivals(bool ids_may_differ) : ids_may_differ_(ids_may_differ) {}

  // Takes a sample, and says whether to rest.
  bool Present(const os::GpuShares& drm, const std::vector<os::GpuShares>& nvidia,
               std::chrono::steady_clock::time_point now);

 private:
  bool ids_may_differ_;
  bool resting_ = false;
  std::chrono::steady_clock::time_point rest_until_;
};

class RestRules {
 public:
  struct Wishes {
    std::optional<Hours> hours;
    bool on_battery = false;
    bool when_gpu_busy = false;
  };

  explicit RestRules(Wishes wishes);

  // Why to rest now; empty if there is no reason. It may wait on a driver.
  std::string Reason();

 private:
  bool GpuIsBusy();

  Wishes wishes_;
  os::DrmUse drm_;
  os::NvidiaUse nvidia_;
  GpuRivals rivals_;
  bool warned_of_nvidia_ = false;
};

}  // namespace hailstone::cli
