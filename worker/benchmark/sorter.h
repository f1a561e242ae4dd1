// Radix sorts of 32-bit keys on a device.
#pragma once

#include <memory>

#include "worker/benchmark/timed_device.h"

namespace hailstone::benchmark {

class Sorter {
 public:
  virtual ~Sorter() = default;

  // In place. `keys` has the size that the sorter was made for.
  virtual void Sort(const opencl::Buffer<uint32_t>& keys) = 0;
};

// The fastest that the device can run.
std::unique_ptr<Sorter> MakeTunedSorter(TimedDevice& device, uint32_t n);

// `group` items work on each chunk of the keys; 0 means what suits the device.
std::unique_ptr<Sorter> MakePortableSorter(TimedDevice& device, uint32_t n, uint32_t group = 0);

}  // namespace hailstone::benchmark
