// One benchmark, ready to run on a device.
#pragma once

#include <memory>

#include "hailstone/v1/benchmark.pb.h"
#include "worker/benchmark/timed_device.h"

namespace hailstone::benchmark {

class Workload {
 public:
  virtual ~Workload() = default;

  // Makes the input afresh from the seed and spoils the last output. Not timed.
  virtual void Generate() = 0;

  virtual void Compute() = 0;

  // The answer of the last computation, and whether the host bears it out.
  virtual v1::BenchmarkResult Verify() = 0;
};

// `ran` is valid, with its defaults filled in. Each takes its largest buffers before it does
// anything slow, so that a size that does not fit is found out at once.
std::unique_ptr<Workload> MakeSortWorkload(TimedDevice& device, const v1::Benchmark& ran);
std::unique_ptr<Workload> MakeRemapWorkload(TimedDevice& device, const v1::Benchmark& ran);
std::unique_ptr<Workload> MakeSearchWorkload(TimedDevice& device, const v1::Benchmark& ran);
std::unique_ptr<Workload> MakeEnergyWorkload(TimedDevice& device, const v1::Benchmark& ran);

}  // namespace hailstone::benchmark
