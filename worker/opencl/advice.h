// What to tell a user whose device OpenCL does not offer.
#pragma once

#include <string>
#include <vector>

#include "worker/opencl/device_info.h"

namespace hailstone::opencl {

// One line, with the remedy, for each vendor whose installed GPU is not among `devices`.
std::vector<std::string> ExplainMissingGpus(const std::vector<DeviceInfo>& devices,
                                            const std::vector<std::string>& installed_vendors);

// For when PoCL is installed and offers nothing.
std::string ExplainEmptyPocl();

}  // namespace hailstone::opencl
