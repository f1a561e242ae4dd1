#include "worker/opencl/device_info.h"

#include <CL/cl_ext.h>

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace hailstone::opencl {
namespace {

// Vendors' queries that some releases of the headers lack.
constexpr cl_device_info kPciBusInfoKhr = 0x410F;
constexpr cl_device_info kPciBusNvidia = 0x4008;
constexpr cl_device_info kTopologyAmd = 0x4037;
constexpr cl_device_info kUnitsPerSubsliceIntel = 0x4254;

// Maxwell. The first Kepler cards lack `shf`, and all of them lack `lop3`.
constexpr int kLeastPtxCapability = 50;

// A property that the driver will not give reads as empty or zero.
template <typename Getter, typename Object>
std::string TextProperty(Getter get, Object object, cl_uint property) {
  size_t size = 0;
  if (get(object, property, 0, nullptr, &size) != CL_SUCCESS) return "";
  std::vector<char> text(size + 1);
  get(object, property, size, text.data(), nullptr);
  return std::string(absl::StripAsciiWhitespace(text.data()));
}

template <typename T>
std::optional<T> Property(cl_device_id device, cl_device_info property) {
  T value{};
  if (clGetDeviceInfo(device, property, sizeof value, &value, nullptr) != CL_SUCCESS) return {};
  return value;
}

template <typename T>
T NumberProperty(cl_device_id device, cl_device_info property) {
  return Property<T>(device, property).value_or(0);
}

std::optional<uint32_t> PciBusOf(cl_device_id id) {
  // The domain, bus, device and function.
  if (const auto address = Property<std::array<cl_uint, 4>>(id, kPciBusInfoKhr)) {
    return (*address)[1];
  }
  // The type, which is 1 for PCI, and in the last three bytes the bus, device and function.
  if (const auto topology = Property<std::array<cl_uchar, 24>>(id, kTopologyAmd);
      topology && topology->front() == 1) {
    return (*topology)[21];
  }
  return Property<cl_uint>(id, kPciBusNvidia);
}

// NVIDIA's driver gives only what one work-group may use.
uint64_t NvidiaUnitLocalKibibytes(int capability) {
  constexpr std::array kWith64 = {50, 53, 60, 62, 75};
  if (capability < 50) return 48;
  return std::ranges::count(kWith64, capability) > 0 ? 64 : 96;
}

}  // namespace

std::string NameOf(cl_platform_id platform) {
  return TextProperty(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
}

DeviceInfo Inspect(cl_platform_id platform, cl_device_id id) {
  const auto text = [id](cl_device_info name) { return TextProperty(clGetDeviceInfo, id, name); };
  const auto type = NumberProperty<cl_device_type>(id, CL_DEVICE_TYPE);
  DeviceInfo info;
  info.platform_id = platform;
  info.id = id;
  info.platform = NameOf(platform);
  info.model = text(CL_DEVICE_NAME);
  info.vendor = text(CL_DEVICE_VENDOR);
  info.driver = text(CL_DRIVER_VERSION);
  info.language = text(CL_DEVICE_OPENCL_C_VERSION);
  info.vendor_id = NumberProperty<cl_uint>(id, CL_DEVICE_VENDOR_ID);
  info.available = NumberProperty<cl_bool>(id, CL_DEVICE_AVAILABLE) != CL_FALSE;
  info.is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  info.is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
  if (info.is_gpu) info.pci_bus = PciBusOf(id);
  info.fp64 = absl::StrContains(text(CL_DEVICE_EXTENSIONS), "cl_khr_fp64");
  info.compute_units = NumberProperty<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS);
  info.reported_units = info.compute_units;
  info.max_group_size = NumberProperty<size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  info.memory_bytes = NumberProperty<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_buffer_bytes = NumberProperty<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.local_memory_bytes = NumberProperty<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE);
  info.unit_local_memory_bytes = info.local_memory_bytes;

  if (absl::StartsWith(info.platform, "NVIDIA")) {
    const int capability = 10 * NumberProperty<cl_int>(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                           NumberProperty<cl_int>(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
    if (capability >= kLeastPtxCapability) info.nvidia_capability = capability;
    info.unit_local_memory_bytes = NvidiaUnitLocalKibibytes(capability) << 10;
  } else if (info.is_gpu && absl::StartsWith(info.platform, "Intel")) {
    // Intel counts execution units, 8 or 16 of which share a work-group.
    const cl_uint together = std::max(NumberProperty<cl_uint>(id, kUnitsPerSubsliceIntel), 8U);
    info.compute_units = std::max(info.reported_units / together, 1U);
  }
  return info;
}

}  // namespace hailstone::opencl
