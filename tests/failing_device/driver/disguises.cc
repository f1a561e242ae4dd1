// Lets the real device pass for another.
#include "tests/failing_device/driver/fault_schedule.h"

namespace hailstone {
namespace {

std::map<uint32_t, std::string>& Answers() {
  static auto* const answers = new std::map<uint32_t, std::string>;
  return *answers;
}

void Give(std::string_view answer, size_t room, void* value, size_t* size_out) {
  if (value != nullptr) answer.copy(static_cast<char*>(value), room);
  if (size_out != nullptr) *size_out = answer.size();
}

bool Answer(uint32_t query, size_t room, void* value, size_t* size_out) {
  const auto answer = Answers().find(query);
  if (answer == Answers().end()) return false;
  Give(answer->second, room, value, size_out);
  return true;
}

bool IsFirstGpu(cl_device_id device) {
  const char* which = std::getenv("FAILING_DRIVER_GPU");
  if (which == nullptr || std::string_view(which) != "first") return false;
  cl_platform_id platform = nullptr;
  REAL(clGetDeviceInfo)(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr);
  cl_device_id first = nullptr;
  REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &first, nullptr);
  return device == first;
}

bool PassesForGpu(cl_device_id device) {
  const char* which = std::getenv("FAILING_DRIVER_GPU");
  return which != nullptr && (std::string_view(which) != "first" || IsFirstGpu(device));
}

}  // namespace

void SetDriverAnswers(const std::map<uint32_t, std::string>& answers) { Answers() = answers; }

}  // namespace hailstone

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void* value,
                         size_t* size_out) {
  if (hailstone::Answer(name, size, value, size_out)) return CL_SUCCESS;
  return REAL(clGetPlatformInfo)(platform, name, size, value, size_out);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value,
                       size_t* size_out) {
  if (hailstone::Answer(name, size, value, size_out)) return CL_SUCCESS;
  if (name == CL_DEVICE_NAME && hailstone::IsFirstGpu(device)) {
    constexpr char kName[] = "First GPU";
    hailstone::Give({kName, sizeof kName}, size, value, size_out);
    return CL_SUCCESS;
  }
  const cl_int code = REAL(clGetDeviceInfo)(device, name, size, value, size_out);
  if (name == CL_DEVICE_TYPE && value != nullptr && hailstone::PassesForGpu(device)) {
    *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  }
  return code;
}
