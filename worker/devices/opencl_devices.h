// Joins OpenCL devices and the job kinds' runners to the lease loop.
#pragma once

#include <string>
#include <vector>

#include "common/status.h"
#include "worker/devices/runners.h"
#include "worker/worker_pool.h"

namespace hailstone {

// The devices that `choice` means, as --device has it. None is opened yet.
absl::StatusOr<std::vector<WorkerDevice>> ChooseDevices(const std::string& choice,
                                                        const DeviceUse& use);

// Finds the GPUs that `choice` comes to mean later on, beyond those `chosen`. Indices and `cpu`
// never mean more.
LateDevices WatchForDevices(const std::string& choice, const DeviceUse& use,
                            const std::vector<WorkerDevice>& chosen);

}  // namespace hailstone
