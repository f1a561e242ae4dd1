#include "cli/benchmark_options.h"

#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/benchmark/job.h"
#include "common/input/number.h"
#include "common/input/quantity.h"
#include "common/text.h"

namespace hailstone::cli {
namespace {

// Sets a field from an option, if that was given.
template <typename Message, typename T>
absl::Status ReadField(const Arguments& arguments, const std::string& name, Message& message,
                       void (Message::*set)(T)) {
  if (!arguments.Has(name)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const T value, arguments.Integer<T>(name));
  (message.*set)(value);
  return absl::OkStatus();
}

std::string SignificantDigits(std::string decimal) {
  decimal = decimal.substr(0, decimal.find_first_of("eE"));
  std::erase(decimal, '.');
  decimal.erase(0, decimal.find_first_not_of('0'));
  return decimal.substr(0, decimal.find_last_not_of('0') + 1);
}

// The exponent of a power of two that is written exactly: 4, 1/4, 0.25 or 2^-2.
std::optional<int32_t> Log2OfUnit(const std::string& text) {
  absl::string_view rest = text;
  if (int32_t log2 = 0; absl::ConsumePrefix(&rest, "2^") || absl::ConsumePrefix(&rest, "2**")) {
    return absl::SimpleAtoi(rest, &log2) ? std::optional(log2) : std::nullopt;
  }
  const int sign = absl::ConsumePrefix(&rest, "1/") ? -1 : 1;
  if (const auto whole = ParseNumber(std::string(rest)); whole.ok()) {
    if (mpz_popcount(whole->get_mpz_t()) != 1) return {};
    return sign * static_cast<int32_t>(mpz_scan1(whole->get_mpz_t(), 0));
  }
  const double real = ParseReal(text).value_or(0);
  if (real <= 0 || real >= 1) return {};
  // 2^-k has the digits of 5^k.
  mpz_class digits;
  mpz_ui_pow_ui(digits.get_mpz_t(), 5, -std::ilogb(real));
  if (SignificantDigits(text) != digits.get_str()) return {};
  return std::ilogb(real);
}

absl::Status ReadSortOptions(const Arguments& arguments, v1::Benchmark& run) {
  return ReadField(arguments, "--n", *run.mutable_radix_sort(), &v1::RadixSortParameters::set_n);
}

absl::Status ReadRemapOptions(const Arguments& arguments, v1::Benchmark& run) {
  v1::RemapParameters& remap = *run.mutable_remap();
  RETURN_IF_ERROR(ReadField(arguments, "--n", remap, &v1::RemapParameters::set_n));
  RETURN_IF_ERROR(ReadField(arguments, "--levmx", remap, &v1::RemapParameters::set_levmx));
  RETURN_IF_ERROR(ReadField(arguments, "--origin", remap, &v1::RemapParameters::set_origin));
  if (!arguments.Has("--unit")) return absl::OkStatus();
  const std::optional<int32_t> log2 = Log2OfUnit(arguments.Text("--unit"));
  if (!log2) {
    return arguments.Refuse("--unit", Quoted(arguments.Text("--unit")) +
                                          " is not a power of two, such as 4, 1/4, 0.25 or 2^-2");
  }
  remap.set_unit_log2(*log2);
  return absl::OkStatus();
}

absl::Status ReadTreeOptions(const Arguments& arguments, v1::Benchmark& run) {
  using Parameters = v1::TreeSearchParameters;
  Parameters& search = *run.mutable_tree_search();
  RETURN_IF_ERROR(ReadField(arguments, "--queries", search, &Parameters::set_queries));
  RETURN_IF_ERROR(ReadField(arguments, "--dimension", search, &Parameters::set_dimension));
  RETURN_IF_ERROR(ReadField(arguments, "--noise", search, &Parameters::set_noise));
  if (!arguments.Has("--branching")) return absl::OkStatus();
  const std::vector<std::string> levels = absl::StrSplit(arguments.Text("--branching"), ',');
  for (const std::string& level : levels) {
    ASSIGN_OR_RETURN(const Uint128 children,
                     arguments.Named("--branching", ParseNumberBetween(level, 0, UINT32_MAX)));
    search.add_branching(static_cast<uint32_t>(children));
  }
  return absl::OkStatus();
}

absl::Status ReadEnergyOptions(const Arguments& arguments, v1::Benchmark& run) {
  v1::EnergyParameters& energy = *run.mutable_energy();
  if (arguments.Text("--precision") == "fp64") energy.set_precision(v1::PRECISION_FP64);
  if (arguments.Has("--epsilon")) {
    ASSIGN_OR_RETURN(const double epsilon, arguments.Real("--epsilon"));
    energy.set_epsilon(epsilon);
  }
  return ReadField(arguments, "--n", energy, &v1::EnergyParameters::set_n);
}

using ParameterReader = decltype(&ReadSortOptions);

absl::StatusOr<std::vector<v1::Benchmark>> ReadBenchmarkRuns(const Arguments& arguments,
                                                             ParameterReader read_parameters) {
  v1::Benchmark run;
  RETURN_IF_ERROR(read_parameters(arguments, run));
  ASSIGN_OR_RETURN(const uint64_t seed, arguments.Integer<uint64_t>("--seed"));
  run.set_seed(seed);
  run.set_variant(arguments.Text("--variant"));
  if (arguments.Has("--repeats")) {
    ASSIGN_OR_RETURN(const uint32_t repeats,
                     arguments.Integer<uint32_t>("--repeats", 1, benchmark::kMaxRepeats));
    run.set_repeats(repeats);
  }
  RETURN_IF_ERROR(benchmark::Validate(run));
  return arguments.Has("--sweep") ? benchmark::Sweep(run) : std::vector{run};
}

BenchmarkKind MakeBenchmarkKind(ParameterReader read_parameters, const std::string& subject,
                                const std::string& example, const std::vector<Option>& own) {
  v1::Benchmark plain;
  read_parameters({}, plain).IgnoreError();  // With no options, it only names the job.
  const std::vector<Option> shared = {
      {"--seed", "N", "From which the input is drawn", "1"},
      {"--variant", "NAME",
       absl::StrJoin(benchmark::VariantsOf(plain), ", ") + " (default: the first)"},
      {"--repeats", "N", "Timed runs, of which the median counts (default: 5)"},
      {"--sweep", "", "Run every variant, at this size and at smaller ones"}};
  return {
      benchmark::KindOf(plain), subject, example, own + shared,
      [=](const Arguments& arguments) { return ReadBenchmarkRuns(arguments, read_parameters); }};
}

}  // namespace

std::vector<BenchmarkKind> BenchmarkKinds() {
  return {
      MakeBenchmarkKind(ReadSortOptions, "a radix sort of 32-bit keys", "--n 2^24",
                        {{"--n", "N", "Keys (default: 2^28, or what fits)"}}),
      MakeBenchmarkKind(
          ReadRemapOptions, "a conservative remap between two meshes",
          "--n 1e6 --origin -7 --unit 1/4 --variant hash2",
          {{"--n", "N", "Cells in each mesh (default: 2^24, or what fits; fewer in slow variants)"},
           {"--levmx", "N", "The widest cell, in units (default: 4)"},
           {"--origin", "X", "Where the meshes begin, an integer (default: 0)"},
           {"--unit", "DX", "The narrowest cell, a power of two (default: 1)"}}),
      MakeBenchmarkKind(
          ReadTreeOptions, "a search down a tree of centroids", "--queries 1e5 --branching 256",
          {{"--queries", "N", "Queries (default: 2^20, or what fits)"},
           {"--dimension", "N", "Coordinates of each (default: 441)"},
           {"--branching", "N,N,...", "Children of a node, level by level (default: 10,10,10)"},
           {"--noise", "N", "How far a query's coordinates stray from a leaf's (default: 2^19)"}}),
      MakeBenchmarkKind(
          ReadEnergyOptions, "the Cahn-Hilliard energy of a field, by FFT",
          "--n 1024 --precision fp64",
          {{"--n", "N", "Points along a side, a power of two (default: 4096, or what fits)"},
           {"--epsilon", "X", "The interface's width (default: 0.1)"},
           {.name = "--precision",
            .value_name = "TYPE",
            .help = "Of the field and the transforms",
            .default_value = "fp32",
            .choices = {"fp32", "fp64"}}})};
}

}  // namespace hailstone::cli
