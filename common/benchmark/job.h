// The benchmark jobs as the coordinator, the worker and the command line all see them.
// A benchmark called `ran` is valid and has its defaults filled in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/status.h"
#include "hailstone/v1/benchmark.pb.h"

namespace hailstone::benchmark {

inline constexpr uint32_t kMaxRepeats = 1000;

// "radix-sort", "remap", "tree-search" or "energy"; empty if no job is named.
std::string KindOf(const v1::Benchmark& benchmark);

// What the job's rate counts, such as "keys/s".
std::string MeritUnit(const v1::Benchmark& benchmark);

// The default comes first.
std::vector<std::string> VariantsOf(const v1::Benchmark& benchmark);

// kInvalidArgument names the parameter that is wrong.
absl::Status Validate(const v1::Benchmark& benchmark);

v1::Benchmark WithDefaults(v1::Benchmark benchmark);

// What to try on a device that cannot hold `ran`. Nothing if the user chose the size.
std::optional<v1::Benchmark> Shrink(const v1::Benchmark& asked, v1::Benchmark ran);

// Whether `ran` is `asked` with its defaults filled in, and perhaps shrunk.
bool RanAsAsked(const v1::Benchmark& asked, const v1::Benchmark& ran);

// `asked` at up to four sizes, ending with its own, in every variant unless it names one.
std::vector<v1::Benchmark> Sweep(const v1::Benchmark& asked);

// How many of the things that the rate counts one run handles.
double WorkOf(const v1::Benchmark& ran);

// Such as "n=1000 seed=1 variant=tuned".
std::string Describe(const v1::Benchmark& benchmark);

// Equal for two runs whose answers must agree.
std::string QuestionKey(const v1::Benchmark& ran);

// The host reference's answer, where that takes under about 50 ms.
std::optional<v1::BenchmarkResult> CheapReference(const v1::Benchmark& ran);

// Digests must be equal; energies within the tolerance of their precision.
bool AnswersAgree(const v1::BenchmarkResult& a, const v1::BenchmarkResult& b);

}  // namespace hailstone::benchmark
