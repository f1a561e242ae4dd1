#pragma once

#include "worker/benchmark/timed_device.h"

namespace hailstone::benchmark {

// Replaces counts with their exclusive prefix sums.
class Scanner {
 public:
  explicit Scanner(TimedDevice& device)
      : device_(device), scan_(device.Build({.files = {"common/scan.cl"}}).MakeKernel("scan")) {}

  // Each of the first `size` counts is first rounded up to a `multiple`.
  void Scan(const opencl::Buffer<uint32_t>& counts, uint32_t size, uint32_t multiple = 1) const {
    device_.Launch(scan_, {device_.group()}, counts, size, multiple);
  }

 private:
  TimedDevice& device_;
  opencl::Kernel scan_;
};

}  // namespace hailstone::benchmark
