// What a driver says of a device, in terms that mean the same for every vendor.
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <optional>
#include <string>

namespace hailstone::opencl {

inline constexpr char kPoclPlatform[] = "Portable Computing Language";

// No kernel is run in smaller work-groups to fit a device.
inline constexpr uint32_t kLeastGroupSize = 8;

struct DeviceInfo {
  size_t index = 0;      // As --device counts.
  std::string identity;  // The same in every process, whichever other devices come and go.
  cl_platform_id platform_id = nullptr;
  cl_device_id id = nullptr;
  std::string platform;
  std::string model;
  std::string vendor;
  std::string driver;
  std::string language;  // "OpenCL C 1.2", and perhaps more words.
  uint32_t vendor_id = 0;
  std::optional<uint32_t> pci_bus;
  bool available = true;
  bool is_gpu = false;
  bool is_cpu = false;
  bool fp64 = false;
  // 90 for compute capability 9.0. Zero unless the driver is NVIDIA's, and the card has the
  // instructions that the kernels write in inline PTX.
  int nvidia_capability = 0;
  uint32_t compute_units = 0;   // Each runs whole work-groups.
  uint32_t reported_units = 0;  // As the driver counts them.
  size_t max_group_size = 0;
  uint64_t memory_bytes = 0;
  uint64_t max_buffer_bytes = 0;
  uint64_t local_memory_bytes = 0;       // For one work-group.
  uint64_t unit_local_memory_bytes = 0;  // At least this much is shared by a unit's work-groups.
};

std::string NameOf(cl_platform_id platform);

// All but the index and the identity.
DeviceInfo Inspect(cl_platform_id platform, cl_device_id id);

}  // namespace hailstone::opencl
