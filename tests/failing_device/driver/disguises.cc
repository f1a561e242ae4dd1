// Lets the real device pass for another.
#include "tests/failing_device/driver/fault_schedule.h"

namespace hailstone {
namespace {

std::map<uint32_t, std::string>& Answers() {
  static auto* const answers = new std::map<uint32_t, std::string>;
  return *answers;
}

bool Answer(uint32_t query, size_t room, void* value, size_t* size_out) {
  const auto answer = Answers().find(query);
  if (answer == Answers().end()) return false;
  if (value != nullptr) answer->second.copy(static_cast<char*>(value), room);
  if (size_out != nullptr) *size_out = answer->second.size();
  return true;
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
  const cl_int code = REAL(clGetDeviceInfo)(device, name, size, value, size_out);
  if (name == CL_DEVICE_TYPE && value != nullptr && std::getenv("FAILING_DRIVER_GPU") != nullptr) {
    *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  }
  return code;
}
