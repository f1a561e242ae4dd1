#include "worker/devices/open_device.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "worker/opencl/discovery.h"

namespace hailstone {

absl::Status OpenDevice::Open(const std::string& identity, const DeviceUse& use) {
  ASSIGN_OR_RETURN(const std::vector<opencl::DeviceInfo> devices, opencl::ListDevices());
  const auto found = std::ranges::find(devices, identity, &opencl::DeviceInfo::identity);
  if (found == devices.end()) return absl::UnavailableError("OpenCL no longer offers it");
  info_ = *found;
  use_ = use;
  return Reopen();
}

absl::Status OpenDevice::SelfTest(const std::string& kind) {
  return WithSmallerGroupsIfNeeded(kind, [this](Runner& runner) {
    const MutexLock lock(preparing_);
    return runner.SelfTest();
  });
}

void OpenDevice::Prepare(const v1::Lease& lease) {
  const MutexLock lock(preparing_);
  if (runners_.contains(lease.kind())) runners_.at(lease.kind())->Prepare(lease);
}

// A run's first batch launches all its kernels, so one that is refused has published nothing.
absl::Status OpenDevice::Run(const v1::Lease& lease, RunControl& control) {
  return WithSmallerGroupsIfNeeded(lease.kind(),
                                   [&](Runner& runner) { return runner.Run(lease, control); });
}

absl::Status OpenDevice::Reopen() {
  const MutexLock lock(preparing_);
  runners_.clear();
  ASSIGN_OR_RETURN(runners_, OpenRunners(info_, use_));
  return absl::OkStatus();
}

absl::Status OpenDevice::WithSmallerGroupsIfNeeded(
    const std::string& kind, const std::function<absl::Status(Runner&)>& use) {
  absl::Status used = use(*runners_.at(kind));
  while (absl::IsOutOfRange(used)) {
    if (info_.max_group_size / 2 < opencl::kLeastGroupSize) {
      return absl::FailedPreconditionError(used.message());
    }
    info_.max_group_size /= 2;
    spdlog::debug("{}; trying {} at most", std::string(used.message()), info_.max_group_size);
    RETURN_IF_ERROR(Reopen());
    // These are other programs than the ones that passed.
    used = runners_.at(kind)->SelfTest();
    if (used.ok()) used = use(*runners_.at(kind));
  }
  return used;
}

}  // namespace hailstone
