#pragma once

#include <memory>

#include "worker/runner.h"

namespace hailstone {
namespace opencl {
class Device;
}

// Runs leases of the four benchmark jobs. Each is one task: it publishes one Progress with the
// result, or none if it was told to stop. A wrong answer is published too, as not verified.
// `device` must outlive the runner.
std::unique_ptr<Runner> MakeBenchmarkRunner(opencl::Device& device);

}  // namespace hailstone
