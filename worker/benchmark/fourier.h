// Two-dimensional real transforms, in place and unnormalised, by VkFFT.
#pragma once

#include <memory>

#include "worker/benchmark/timed_device.h"

namespace hailstone::benchmark {

// For `side` rows of side + 2 reals. Transforms are put on the device's queue with no event, so
// they are timed only between other commands.
class Fourier {
 public:
  Fourier(TimedDevice& device, uint32_t side, bool fp64, bool needs_inverse);
  ~Fourier();

  void Forward(cl_mem field) { Transform(field, -1); }
  void Inverse(cl_mem spectrum) { Transform(spectrum, 1); }

 private:
  struct Plan;

  void Transform(cl_mem buffer, int direction);

  const std::unique_ptr<Plan> plan_;
};

}  // namespace hailstone::benchmark
