// Shorthand for the benchmark tests.
#pragma once

#include <google/protobuf/text_format.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/benchmark/job.h"
#include "tests/support/test_device.h"
#include "worker/benchmark/measure.h"

namespace hailstone::benchmark {

// Nothing, one, primes, and either side of the sizes of work-groups.
inline const std::vector<uint32_t> kAwkwardSizes = {0,  1,   2,   3,   31,  63,   64,
                                                    65, 127, 255, 256, 257, 1021, 1025};

// From pieces of protobuf's text format. The seed is 1 and the repeats 1, unless they are given.
template <typename... Pieces>
v1::Benchmark Job(const Pieces&... pieces) {
  v1::Benchmark benchmark;
  benchmark.set_seed(1);
  benchmark.set_repeats(1);
  const std::string text = absl::StrCat(pieces...);
  if (!google::protobuf::TextFormat::MergeFromString(text, &benchmark)) {
    throw std::invalid_argument(text);
  }
  return benchmark;
}

// Runs each variant on the device, and expects it to be verified and to agree with `expected`.
inline void ExpectEveryVariantGives(v1::Benchmark job, const v1::BenchmarkResult& expected) {
  for (const std::string& variant : VariantsOf(job)) {
    job.set_variant(variant);
    const v1::BenchmarkResult result = Must(Measure(TestDevice(), job));
    EXPECT_TRUE(result.verified() && AnswersAgree(result, expected)) << result.ShortDebugString();
  }
}

inline void ExpectEveryVariantIsRight(const v1::Benchmark& job) {
  ExpectEveryVariantGives(job, CheapReference(job).value());
}

}  // namespace hailstone::benchmark
