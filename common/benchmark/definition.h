// What each benchmark job says about itself. job.h is built on it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/status.h"
#include "hailstone/v1/benchmark.pb.h"

namespace hailstone::benchmark {

class Definition {
 public:
  struct Traits {
    std::string kind;
    std::string merit_unit;
    std::vector<std::string> variants;  // The default first.
    uint64_t least_size = 1;            // To which a size is shrunk or swept.
    int size_exponent = 1;              // The work is the size to this power.
  };

  virtual ~Definition() = default;

  virtual Traits traits() const = 0;

  // The parameter that is shrunk and swept, if it is set.
  virtual std::optional<uint64_t> Size(const v1::Benchmark& benchmark) const = 0;
  virtual void Resize(v1::Benchmark& benchmark, uint64_t size) const = 0;

  // The variant is filled in already.
  virtual void FillDefaults(v1::Benchmark& benchmark) const = 0;

  // These are given a benchmark with its defaults filled in.
  virtual absl::Status Validate(const v1::Benchmark& benchmark) const = 0;
  virtual std::string DescribeParameters(const v1::Benchmark& benchmark) const = 0;
  virtual std::optional<v1::BenchmarkResult> CheapReference(const v1::Benchmark& ran) const = 0;
};

// Refuses a value outside least..most, by name.
absl::Status CheckRange(std::string_view name, uint64_t value, uint64_t least, uint64_t most);

v1::BenchmarkResult DigestAnswer(uint64_t digest);

}  // namespace hailstone::benchmark
