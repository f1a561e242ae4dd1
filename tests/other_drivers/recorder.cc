// Preloaded by scripts/other-drivers. It makes the real device pass for a GPU, so that the host
// chooses a GPU's programs and options, and saves each program that is built.
//
//   RECORDED_CARD="UNITS LOCAL_KIB GROUP_SIZE PLATFORM"  what the card's driver would say
//   RECORDED_PROGRAMS=FOLDER                             gets NAME.cl and NAME.options

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

#include "tests/failing_device/driver/fault_schedule.h"

namespace {

template <typename T>
std::string BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

[[gnu::constructor]] void PassForTheCard() {
  cl_uint units = 0;
  cl_ulong local_kibibytes = 0;
  size_t group_size = 0;
  std::string platform;
  std::istringstream card(std::getenv("RECORDED_CARD"));
  std::getline(card >> units >> local_kibibytes >> group_size >> std::ws, platform);
  hailstone::SetDriverAnswers({{CL_PLATFORM_NAME, platform},
                               {CL_DEVICE_TYPE, BytesOf(cl_device_type{CL_DEVICE_TYPE_GPU})},
                               {CL_DEVICE_MAX_COMPUTE_UNITS, BytesOf(units)},
                               {CL_DEVICE_LOCAL_MEM_SIZE, BytesOf(local_kibibytes << 10)},
                               {CL_DEVICE_MAX_WORK_GROUP_SIZE, BytesOf(group_size)}});
}

}  // namespace

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* state) {
  size_t size = 0;
  clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  std::string source(size, '\0');
  clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
  std::erase(source, '\0');
  const std::string words = options == nullptr ? "" : options;
  if (!source.empty()) {  // Or else it was recorded before its binary was cached.
    const std::string path = std::string(std::getenv("RECORDED_PROGRAMS")) + "/" +
                             std::to_string(std::hash<std::string>()(words + source));
    std::ofstream(path + ".cl") << source;
    std::ofstream(path + ".options") << words << "\n";
  }
  return REAL(clBuildProgram)(program, count, devices, options, notify, state);
}
