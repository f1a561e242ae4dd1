#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/exit.h"
#include "cli/logging.h"
#include "cli/option_sets/benchmark_options.h"
#include "cli/output.h"
#include "cli/worker/commands.h"
#include "common/benchmark/job.h"
#include "worker/benchmark/measure.h"
#include "worker/collatz/measure.h"
#include "worker/collatz/self_test.h"

namespace hailstone::cli {
namespace {

// As `bench collatz` runs by default.
constexpr double kComparedSearchSeconds = 3;
constexpr char kComparedSearch[] = "at=2^64 variant=bounded";
// A CPU would take minutes over the default sizes.
constexpr int kWorkDivisorWithoutGpu = 64;

// What one NVIDIA H200 measured for each job at its defaults. docs/benchmarks.md has the method.
constexpr std::pair<std::string_view, double> kH200Rates[] = {{"collatz", 2.31e14},
                                                              {"radix-sort", 6.36e10},
                                                              {"remap", 1.91e10},
                                                              {"tree-search", 3.46e8},
                                                              {"energy", 1.01e11}};

struct ComparedRun {
  std::string kind;
  std::string unit;
  std::string parameters;
  std::string h200_parameters;
  std::optional<double> rate = std::nullopt;  // Only of a right answer.
  absl::Status outcome = absl::OkStatus();

  bool IsDeclined() const {
    return absl::IsFailedPrecondition(outcome) || absl::IsResourceExhausted(outcome);
  }
};

ComparedRun CompareSearch(opencl::Device& device) {
  ComparedRun run{"collatz", "numbers/s", kComparedSearch, kComparedSearch};
  Notice(absl::StrCat("Timing collatz ", run.parameters, " on ", device.info().model));
  run.outcome = opencl::Catching([&] {
    const collatz::Plan plan =
        collatz::PlanFromPublished(Uint128{1} << 64, kStartLimit, collatz::Engine::kBounded);
    collatz::Searcher searcher(device, collatz::SavedTuning(device.info()));
    const double rate = collatz::Measure(searcher, plan, kComparedSearchSeconds).rate();
    collatz::EngineTest(plan.engine, plan.geometry.IsSliced()).Run(searcher);
    run.rate = rate;
  });
  return run;
}

v1::Benchmark SizedFor(const opencl::DeviceInfo& device, const v1::Benchmark& standard) {
  if (device.is_gpu) return standard;  // It shrinks if it does not fit.
  v1::Benchmark sized = benchmark::WithDefaults(standard);
  const double most_work = benchmark::WorkOf(sized) / kWorkDivisorWithoutGpu;
  while (benchmark::WorkOf(sized) > most_work) sized = benchmark::Shrink(standard, sized).value();
  return sized;
}

ComparedRun CompareJob(opencl::Device& device, const BenchmarkKind& kind) {
  v1::Benchmark standard;
  kind.declare_parameters(/*parent=*/nullptr)->Fill(standard);
  standard.set_seed(1);
  const v1::Benchmark asked = SizedFor(device.info(), standard);
  ComparedRun run{kind.name, benchmark::MeritUnit(asked), benchmark::Describe(asked),
                  benchmark::Describe(standard)};
  Notice(absl::StrCat("Timing ", run.kind, " ", run.parameters, " on ", device.info().model));
  const absl::StatusOr<v1::BenchmarkResult> result = benchmark::Measure(device, asked);
  run.outcome = result.status();
  if (!result.ok()) return run;
  run.parameters = benchmark::Describe(result->ran());
  if (result->verified()) {
    run.rate = result->rate();
  } else {
    run.outcome = absl::DataLossError("the device gave a wrong answer");
  }
  return run;
}

// Such as "n=4194304, but the H200 had n=268435456". Only a job's size shrinks, and it comes first.
std::string NoteOn(const ComparedRun& run) {
  if (!run.outcome.ok()) return std::string(run.outcome.message());
  if (run.parameters == run.h200_parameters) return "";
  const auto size = [](const std::string& text) { return text.substr(0, text.find(' ')); };
  return absl::StrCat(size(run.parameters), ", but the H200 had ", size(run.h200_parameters));
}

Fields ComparedRunFields(const opencl::DeviceInfo& device, const ComparedRun& run) {
  std::optional<double> h200;
  for (const auto& [kind, rate] : kH200Rates) {
    if (kind == run.kind) h200 = rate;
  }
  const auto number = [](std::optional<double> value) { return value ? Cell(*value) : Cell(); };
  const auto ratio = [](double value) {
    return Cell(value).ShownAs(absl::StrFormat("%.3g", value));
  };
  return {{"kind", run.kind},
          {"parameters", run.parameters},
          {"device", device.model},
          {"driver", device.driver},
          {"verified", run.IsDeclined() ? Cell() : Cell(run.outcome.ok())},
          {"rate", number(run.rate)},
          {"unit", run.unit},
          {"h200_rate", number(h200)},
          {"ratio", run.rate && h200 ? ratio(*run.rate / *h200) : Cell()},
          {"shrunk", run.parameters != run.h200_parameters},
          {"h200_parameters", run.h200_parameters},
          {"note", NoteOn(run)}};
}

absl::Status RunBenchAll(const GlobalOptions& options) {
  ExitWhenStopped();
  ASSIGN_OR_RETURN(const auto devices, opencl::SelectDevices(*options.device));
  FieldWriter table(*options.format, "runs", ColumnsOf(ComparedRunFields({}, {})),
                    {"kind", "device", "rate", "unit", "verified", "h200_rate", "ratio", "note"});
  absl::Status outcome;
  for (const opencl::DeviceInfo& info : devices) {
    ASSIGN_OR_RETURN(const std::unique_ptr<opencl::Device> device, opencl::Device::Open(info));
    std::vector<ComparedRun> runs = {CompareSearch(*device)};
    for (const BenchmarkKind& kind : BenchmarkKinds()) runs.push_back(CompareJob(*device, kind));
    for (const ComparedRun& run : runs) {
      table.Row(ComparedRunFields(info, run));
      if (run.outcome.ok() || run.IsDeclined()) continue;
      outcome.Update(absl::InternalError(
          absl::StrCat(info.model, " failed at ", run.kind, ": ", run.outcome.message())));
    }
  }
  RETURN_IF_ERROR(table.Finish({{"verified", outcome.ok()}}));
  return outcome;
}

}  // namespace

Command BenchAllCommand() {
  return {.name = "bench all",
          .summary = "Time every job, beside an NVIDIA H200's figures",
          .details =
              "The ratio is this device's rate over the H200's. A CPU or a small card runs smaller "
              "sizes, and the note says so. A job that the device cannot run gets a row with the "
              "reason.",
          .examples = {"bench all", "bench all --device 0 --format csv"},
          .run = RunBenchAll,
          .takes_device = true};
}

}  // namespace hailstone::cli
