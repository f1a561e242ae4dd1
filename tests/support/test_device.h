// For tests that link hailstone_opencl.
#pragma once

#include <memory>

#include "tests/support/status_checks.h"
#include "worker/opencl/device.h"

namespace hailstone {

// The first GPU, or else the CPU.
inline std::unique_ptr<opencl::Device> OpenTestDevice(const opencl::DeviceOptions& options = {}) {
  return Must(opencl::Device::Open(Must(opencl::ListDevices()).front(), options));
}

// One for the whole test program, so that each program is built once.
inline opencl::Device& TestDevice() {
  static opencl::Device* const device = OpenTestDevice().release();
  return *device;
}

}  // namespace hailstone
