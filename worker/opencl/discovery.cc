#include "worker/opencl/discovery.h"

#include <CL/cl_ext.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <iterator>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "hailstone/v1/worker.pb.h"
#include "os/gpu_drivers.h"

namespace hailstone::opencl {
namespace {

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
T NumberProperty(cl_device_id device, cl_device_info property) {
  T value = 0;
  clGetDeviceInfo(device, property, sizeof value, &value, nullptr);
  return value;
}

DeviceInfo Inspect(cl_platform_id platform, cl_device_id id) {
  const auto type = NumberProperty<cl_device_type>(id, CL_DEVICE_TYPE);
  const std::string extensions = TextProperty(clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS);
  DeviceInfo info{.platform_id = platform,
                  .id = id,
                  .platform = TextProperty(clGetPlatformInfo, platform, CL_PLATFORM_NAME),
                  .model = TextProperty(clGetDeviceInfo, id, CL_DEVICE_NAME),
                  .vendor = TextProperty(clGetDeviceInfo, id, CL_DEVICE_VENDOR),
                  .driver = TextProperty(clGetDeviceInfo, id, CL_DRIVER_VERSION),
                  .is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0,
                  .is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0,
                  .fp64 = absl::StrContains(extensions, "cl_khr_fp64"),
                  .compute_units = NumberProperty<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS),
                  .max_group_size = NumberProperty<size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                  .memory_bytes = NumberProperty<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE),
                  .max_buffer_bytes = NumberProperty<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                  .local_memory_bytes = NumberProperty<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE)};
  if (absl::StartsWith(info.platform, "NVIDIA")) {
    info.nvidia_capability =
        10 * NumberProperty<cl_int>(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
        NumberProperty<cl_int>(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  }
  return info;
}

std::vector<cl_platform_id> Platforms() {
  const os::ExtraIcd nvidia(os::kNvidiaOpenClLibrary);
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);
  return platforms;
}

std::vector<DeviceInfo> Discover() {
  std::vector<DeviceInfo> devices;
  for (cl_platform_id platform : Platforms()) {
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    std::vector<cl_device_id> ids(count);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr);
    for (cl_device_id id : ids) {
      // Two ICD files may name one driver.
      const bool is_new = std::ranges::count(devices, id, &DeviceInfo::id) == 0;
      if (is_new && NumberProperty<cl_bool>(id, CL_DEVICE_AVAILABLE) != CL_FALSE) {
        devices.push_back(Inspect(platform, id));
      }
    }
  }
  std::ranges::stable_partition(devices, &DeviceInfo::is_gpu);
  for (size_t i = 0; i < devices.size(); ++i) devices[i].index = i;
  return devices;
}

std::vector<DeviceInfo> Having(const std::vector<DeviceInfo>& devices, bool DeviceInfo::*trait) {
  std::vector<DeviceInfo> chosen;
  std::ranges::copy_if(devices, std::back_inserter(chosen), trait);
  return chosen;
}

absl::StatusOr<std::vector<DeviceInfo>> ByIndices(const std::vector<DeviceInfo>& devices,
                                                  const std::string& indices) {
  std::vector<DeviceInfo> chosen;
  for (const absl::string_view word : absl::StrSplit(indices, ',')) {
    size_t index = 0;
    if (!absl::SimpleAtoi(word, &index)) {
      return absl::InvalidArgumentError(
          absl::StrCat("--device must be all, gpu, cpu or INDEX[,INDEX], not '",
                       absl::CHexEscape(indices), "'"));
    }
    if (index >= devices.size()) {
      return absl::InvalidArgumentError(absl::StrCat("--device ", index, ": the last device is ",
                                                     devices.size() - 1,
                                                     "; `hailstone devices` lists them"));
    }
    if (std::ranges::count(chosen, index, &DeviceInfo::index) == 0)
      chosen.push_back(devices[index]);
  }
  return chosen;
}

std::string RemedyFor(const std::string& vendor) {
  if (os::IcdLoaderIsConfigured()) {
    return "OCL_ICD_VENDORS, OCL_ICD_FILENAMES or OPENCL_VENDOR_PATH is set, and may hide it";
  }
  if (vendor == "AMD")
    return "install rocm-opencl-icd or mesa-opencl-icd, and join the group render";
  if (vendor == "Intel") return "install intel-opencl-icd, and join the group render";
  if (os::CanLoadLibrary(os::kNvidiaOpenClLibrary)) {
    return "its driver is there but offers no device; check nvidia-smi and CUDA_VISIBLE_DEVICES";
  }
  return "install nvidia-opencl-icd, or start the container with the GPU and its compute libraries";
}

}  // namespace

v1::Device DeviceInfo::ToProto() const {
  v1::Device device;
  device.set_model(model);
  device.set_vendor(vendor);
  device.set_driver(driver);
  device.set_memory_bytes(memory_bytes);
  device.set_fp64(fp64);
  return device;
}

absl::StatusOr<std::vector<DeviceInfo>> ListDevices() {
  static const std::vector<DeviceInfo> devices = Discover();
  if (!devices.empty()) return devices;
  return absl::FailedPreconditionError(
      "no OpenCL platform offers a device: install your GPU's driver (nvidia-opencl-icd, "
      "mesa-opencl-icd or intel-opencl-icd), or pocl-opencl-icd to run on the CPU");
}

absl::StatusOr<std::vector<DeviceInfo>> SelectDevices(std::string_view choice) {
  ASSIGN_OR_RETURN(const std::vector<DeviceInfo> devices, ListDevices());
  return SelectAmong(devices, choice);
}

absl::StatusOr<std::vector<DeviceInfo>> SelectAmong(const std::vector<DeviceInfo>& devices,
                                                    std::string_view choice) {
  if (choice == "all") return devices;
  if (!choice.empty() && choice != "gpu" && choice != "cpu") {
    return ByIndices(devices, std::string(choice));
  }
  auto chosen = Having(devices, choice == "cpu" ? &DeviceInfo::is_cpu : &DeviceInfo::is_gpu);
  if (chosen.empty() && choice.empty()) {
    chosen = Having(devices, &DeviceInfo::is_cpu);
    if (!chosen.empty()) {
      chosen.resize(1);  // Several drivers may offer the same cores.
      spdlog::info("No GPU found; using the CPU ({})", chosen.front().model);
      for (const std::string& line : ExplainMissingGpus(devices)) spdlog::warn(line);
    }
  }
  if (!chosen.empty()) return chosen;
  return absl::FailedPreconditionError(
      choice == "cpu" ? "OpenCL offers no CPU device: install pocl-opencl-icd"
                      : "OpenCL offers no GPU: `hailstone devices` shows what it does offer");
}

std::vector<std::string> ExplainMissingGpus(const std::vector<DeviceInfo>& devices) {
  return ExplainMissingGpus(devices, os::InstalledGpuVendors());
}

std::vector<std::string> ExplainMissingGpus(const std::vector<DeviceInfo>& devices,
                                            const std::vector<std::string>& installed_vendors) {
  std::vector<std::string> lines;
  for (const std::string& vendor : installed_vendors) {
    const bool offered = std::ranges::any_of(devices, [&](const DeviceInfo& device) {
      return device.is_gpu && absl::StrContains(device.vendor + device.platform, vendor);
    });
    if (offered) continue;
    lines.push_back(absl::StrCat(
        "An ", vendor, " GPU is installed, but OpenCL does not offer it: ", RemedyFor(vendor)));
  }
  return lines;
}

}  // namespace hailstone::opencl
