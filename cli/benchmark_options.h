// The options that `bench JOB` and `submit JOB` share.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "hailstone/v1/benchmark.pb.h"

namespace hailstone::cli {

struct BenchmarkKind {
  std::string name;     // "radix-sort"
  std::string subject;  // Follows the word "Time".
  std::string example;  // Options to show.
  std::vector<Option> options;
  // One run, or a sweep of them. All are valid.
  std::function<absl::StatusOr<std::vector<v1::Benchmark>>(const Arguments&)> read_runs;
};

std::vector<BenchmarkKind> BenchmarkKinds();

}  // namespace hailstone::cli
