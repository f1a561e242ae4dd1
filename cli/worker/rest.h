// When a worker should leave the machine to its owner.
#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/worker/hours.h"
#include "os/gpu_use.h"
#include "worker/devices/device_process.h"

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

  // Why to rest now; empty if there is no reason. It waits about a second for a driver.
  std::string Reason();

 private:
  std::string ReasonBesidesGpus() const;
  bool GpuIsBusy();
  // Empty if the drivers have not answered yet.
  internal::GpuUse SampleGpuUse();

  Wishes wishes_;
  // The drivers are asked from a process of its own, like a device's, since they may hang.
  std::shared_ptr<DeviceProcess> sampler_ = std::make_shared<DeviceProcess>();
  std::future<absl::StatusOr<internal::GpuUse>> sample_;  // While valid, it has `sampler_`.
  GpuRivals rivals_;
  std::string last_warning_;
};

}  // namespace hailstone::cli
