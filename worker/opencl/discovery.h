// Which devices OpenCL offers this process, and which of them the user means.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/status.h"
#include "worker/opencl/device_info.h"

namespace hailstone::opencl {

// Every usable device, GPUs first. With none, the error says why. Drivers look only once, so the
// list never changes. The first call may change the environment for a moment, so it is best made
// before other threads start.
absl::StatusOr<std::vector<DeviceInfo>> ListDevices();

// `choice` is all, gpu, cpu or INDEX[,INDEX]. Empty means every GPU, or else the CPU with a notice.
absl::StatusOr<std::vector<DeviceInfo>> SelectDevices(std::string_view choice);
absl::StatusOr<std::vector<DeviceInfo>> SelectAmong(const std::vector<DeviceInfo>& devices,
                                                    std::string_view choice);

// None if `choice` names a type. It asks no driver.
absl::StatusOr<std::vector<size_t>> IndicesIn(std::string_view choice);

// A line, with the reason or the remedy, for each device of this machine that is not listed.
std::vector<std::string> ExplainMissingDevices();

}  // namespace hailstone::opencl
