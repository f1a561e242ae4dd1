// Which devices OpenCL offers, and which of them the user means.
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/status.h"

namespace hailstone::v1 {
class Device;
}

namespace hailstone::opencl {

struct DeviceInfo {
  size_t index = 0;  // As --device counts.
  cl_platform_id platform_id = nullptr;
  cl_device_id id = nullptr;
  std::string platform;
  std::string model;
  std::string vendor;
  std::string driver;
  bool is_gpu = false;
  bool is_cpu = false;
  bool fp64 = false;
  // 90 for compute capability 9.0. Zero unless the driver is NVIDIA's, which takes inline PTX.
  int nvidia_capability = 0;
  uint32_t compute_units = 0;
  size_t max_group_size = 0;
  uint64_t memory_bytes = 0;
  uint64_t max_buffer_bytes = 0;
  uint64_t local_memory_bytes = 0;

  v1::Device ToProto() const;
};

// Every usable device, GPUs first. With none, the error says what to install. The first call may
// change the environment for a moment, so it is best made before other threads start.
absl::StatusOr<std::vector<DeviceInfo>> ListDevices();

// `choice` is all, gpu, cpu or INDEX[,INDEX]. Empty means every GPU, or else the CPU with a notice.
absl::StatusOr<std::vector<DeviceInfo>> SelectDevices(std::string_view choice);
absl::StatusOr<std::vector<DeviceInfo>> SelectAmong(const std::vector<DeviceInfo>& devices,
                                                    std::string_view choice);

// One line, with the remedy, for each vendor whose installed GPU is not among `devices`.
std::vector<std::string> ExplainMissingGpus(const std::vector<DeviceInfo>& devices);
std::vector<std::string> ExplainMissingGpus(const std::vector<DeviceInfo>& devices,
                                            const std::vector<std::string>& installed_vendors);

}  // namespace hailstone::opencl
