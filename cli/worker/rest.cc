#include "cli/worker/rest.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/logging.h"
#include "os/power.h"

namespace hailstone::cli {
namespace {

// A program that competes with the worker for a GPU gets about half of it.
constexpr double kRivalsShare = 0.2;
constexpr std::chrono::minutes kQuietBeforeWork{1};

bool IsOwnUse(const os::GpuShares::value_type& use) { return os::IsThisProgram(use.first); }

size_t CountOthers(const os::GpuShares& shares) {
  return std::ranges::count_if(
      shares, [](const auto& use) { return use.second >= kRivalsShare && !IsOwnUse(use); });
}

}  // namespace

bool GpuRivals::Present(const os::GpuShares& drm, const std::vector<os::GpuShares>& nvidia,
                        std::chrono::steady_clock::time_point now) {
  bool seen = CountOthers(drm) > 0;
  for (const os::GpuShares& gpu : nvidia) {
    // Otherwise a worker in a container would make way for itself.
    const bool one_may_be_us = ids_may_differ_ && !resting_ && std::ranges::none_of(gpu, IsOwnUse);
    seen = seen || CountOthers(gpu) > (one_may_be_us ? 1 : 0);
  }
  if (seen) rest_until_ = now + kQuietBeforeWork;
  resting_ = now < rest_until_;
  return resting_;
}

RestRules::RestRules(Wishes wishes) : wishes_(std::move(wishes)), rivals_(os::HasOwnProcessIds()) {}

std::string RestRules::Reason() {
  if (wishes_.hours && !wishes_.hours->Include(LocalTimeOfDay())) {
    return "it is outside the hours " + wishes_.hours->ToString();
  }
  if (wishes_.on_battery && os::IsOnBattery()) return "the machine is on battery";
  if (wishes_.when_gpu_busy && GpuIsBusy()) return "another program is using a GPU";
  return "";
}

bool RestRules::GpuIsBusy() {
  const absl::StatusOr<std::vector<os::GpuShares>> nvidia = nvidia_.Sample(kRestCheckInterval);
  if (!nvidia.ok() && !std::exchange(warned_of_nvidia_, true)) {
    Warn(absl::StrCat("--rest-when-gpu-busy cannot see who uses NVIDIA's GPUs: ",
                      nvidia.status().message()));
  }
  const auto now = std::chrono::steady_clock::now();
  return rivals_.Present(drm_.Sample(now), nvidia.value_or(std::vector<os::GpuShares>()), now);
}

}  // namespace hailstone::cli
