#include "worker/opencl/error.h"

#include "absl/strings/str_format.h"

namespace hailstone::opencl {
namespace {

const char* MeaningOf(cl_int code) {
  switch (code) {
    case CL_DEVICE_NOT_AVAILABLE:
      return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE:
      return "the driver has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
      return "the device is out of memory";
    case CL_OUT_OF_RESOURCES:
      return "the device is out of resources, or a kernel failed";
    case CL_OUT_OF_HOST_MEMORY:
      return "the host is out of memory";
    case CL_INVALID_KERNEL_NAME:
      return "there is no such kernel";
    case CL_INVALID_ARG_INDEX:
    case CL_INVALID_ARG_SIZE:
    case CL_INVALID_KERNEL_ARGS:
      return "the arguments do not fit the kernel";
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
      return "the device does not take this work-group size";
    default:
      return "the driver reported an error";
  }
}

}  // namespace

void Check(cl_int code, std::string_view action) {
  if (code == CL_SUCCESS) return;
  const std::string message =
      absl::StrFormat("%s: %s (OpenCL error %d)", action, MeaningOf(code), code);
  if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY) {
    throw OutOfMemory(absl::StatusCode::kResourceExhausted, message);
  }
  throw Error(absl::StatusCode::kInternal, message);
}

}  // namespace hailstone::opencl
