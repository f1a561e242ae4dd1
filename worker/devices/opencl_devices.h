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

// The devices that `choice` means, as --device has it. None is opened yet. `kinds` are some of
// JobKinds; a `max_memory_bytes` of 0 is no limit. Call it before other threads start.
absl::StatusOr<std::vector<WorkerDevice>> ChooseDevices(const std::string& choice,
                                                        const std::vector<std::string>& kinds,
                                                        uint64_t max_memory_bytes = 0);

}  // namespace hailstone
