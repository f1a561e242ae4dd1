#include <gmock/gmock.h>

#include "tests/failing_device/driver/failing_driver.h"
#include "tests/support/test_device.h"

namespace hailstone {
namespace {

// Otherwise a device that is lost in mid-lease would start the lease again in smaller groups.
TEST(GroupLimit, IsBlamedOnlyForAKernelThatHasNeverRun) {
  const opencl::Program program =
      TestDevice().Build({.files = {}, .text = "kernel void Idle() {}"});
  opencl::Queue queue = TestDevice().MakeQueue();
  const auto launch = [&](const opencl::Kernel& kernel) {
    return opencl::Catching([&] { queue.Launch(kernel, {1, 2 * kSmallGroup}).Wait(); });
  };
  const opencl::Kernel proven = program.MakeKernel("Idle");
  SetDriverFault({});
  Must(launch(proven));
  SetDriverFault({.kind = "small-groups"});
  EXPECT_THAT(launch(program.MakeKernel("Idle")),
              FailsWith(absl::StatusCode::kOutOfRange, "work-groups of 16 at most, not 32"));
  EXPECT_THAT(launch(proven), FailsWith(absl::StatusCode::kInternal, "work-group size"));
  SetDriverFault({});
}

}  // namespace
}  // namespace hailstone
