// Runs, times and verifies one benchmark.
#pragma once

#include <functional>

#include "common/status.h"
#include "hailstone/v1/benchmark.pb.h"
#include "worker/opencl/device.h"

namespace hailstone::benchmark {

// A wrong answer is no error: it comes back as not verified. kFailedPrecondition says what the
// device lacks.
absl::StatusOr<v1::BenchmarkResult> Measure(opencl::Device& device, const v1::Benchmark& asked);

// The same, for a caller that can stop or try later: kCancelled says that `keep_going`, which is
// asked with the device idle, said no, and kResourceExhausted that the memory is taken for now.
absl::StatusOr<v1::BenchmarkResult> MeasureForLease(opencl::Device& device,
                                                    const v1::Benchmark& asked,
                                                    const std::function<bool()>& keep_going);

}  // namespace hailstone::benchmark
