// Joins OpenCL devices and the job kinds' runners to the lease loop.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/status.h"
#include "worker/device_loop.h"

namespace hailstone {

// Every kind that this program can run.
std::vector<std::string> JobKinds();

struct DeviceUse {
  std::vector<std::string> kinds;  // Some of JobKinds.
  uint64_t max_memory_bytes = 0;   // 0 is no limit.
  // Otherwise an engine is built and self-tested only when its first lease comes.
  bool tests_engines_ahead = true;
};

// The devices that `choice` means, as --device has it. None is opened yet. Call it before other
// threads start.
absl::StatusOr<std::vector<WorkerDevice>> ChooseDevices(const std::string& choice,
                                                        const DeviceUse& use);

}  // namespace hailstone
