#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/command.h"
#include "cli/exit.h"
#include "cli/humanize.h"
#include "cli/logging.h"
#include "cli/output.h"
#include "os/process.h"
#include "worker/collatz/measure.h"
#include "worker/collatz/self_test.h"

namespace hailstone::cli {
namespace {

struct CollatzRun {
  opencl::DeviceInfo device;
  collatz::Tuning tuning;
  collatz::Measurement measurement;
  absl::Status self_test;
};

absl::StatusOr<collatz::Plan> ParseBenchPlan(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const Uint128 at, arguments.Wide("--at", 1, kStartLimit - 1));
  Uint128 to = kStartLimit;
  if (arguments.Has("--to")) {
    ASSIGN_OR_RETURN(to, arguments.Wide("--to", at + 1));
  }
  const bool bounded = arguments.Text("--engine") == "bounded";
  return collatz::PlanFromPublished(
      at, to, bounded ? collatz::Engine::kBounded : collatz::Engine::kExhaustive);
}

absl::StatusOr<double> ParseBenchSeconds(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const double seconds, arguments.Real("--seconds"));
  if (seconds > 0 && seconds <= 86'400) return seconds;
  return arguments.Refuse("--seconds", "must be above 0 and at most 86400");
}

absl::StatusOr<collatz::Tuning> TuneAndSave(opencl::Device& device) {
  // Always the same work, since the tuning will serve every search.
  const collatz::Plan plan =
      collatz::PlanFromPublished(Uint128{1} << 64, kStartLimit, collatz::Engine::kBounded);
  const collatz::Tuning best =
      collatz::FindBestTuning(device, plan, [](const collatz::Tuning& tuning, double rate) {
        Notice(absl::StrCat(HumanCount(rate), "/s with ", collatz::ToText(tuning)));
      });
  RETURN_IF_ERROR(collatz::SaveTuning(best, device.info()));
  Notice(absl::StrCat("Saved for ", device.info().model, ": ", collatz::ToText(best)));
  return best;
}

absl::StatusOr<collatz::Tuning> ChooseTuning(const Arguments& arguments, opencl::Device& device) {
  if (arguments.Has("--tune")) return TuneAndSave(device);
  const absl::StatusOr<collatz::Tuning> tuning =
      collatz::ParseTuning(arguments.Text("--tuning"), collatz::SavedTuning(device.info()));
  const absl::Status valid =
      tuning.ok() ? collatz::ValidateTuning(*tuning, device.info()) : tuning.status();
  if (!valid.ok()) return arguments.Refuse("--tuning", std::string(valid.message()));
  return *tuning;
}

absl::StatusOr<CollatzRun> TimeCollatz(const Arguments& arguments, const opencl::DeviceInfo& info,
                                       const collatz::Plan& plan, double seconds) {
  ASSIGN_OR_RETURN(const std::unique_ptr<opencl::Device> device, opencl::Device::Open(info));
  return opencl::Catching([&]() -> absl::StatusOr<CollatzRun> {
    ASSIGN_OR_RETURN(const collatz::Tuning tuning, ChooseTuning(arguments, *device));
    Notice(absl::StrCat("Timing the search from ", ToDecimal(plan.lo), " on ", info.model));
    collatz::Searcher searcher(*device, tuning);
    CollatzRun run{info, tuning, collatz::Measure(searcher, plan, seconds), {}};
    run.self_test = opencl::Catching([&] { collatz::RunSelfTest(searcher); });
    return run;
  });
}

Fields CollatzRunFields(const collatz::Plan& plan, const CollatzRun& run) {
  const v1::StageTimings& timings = run.measurement.timings;
  return {{"kind", "collatz"},
          {"at", Cell::Wide(plan.lo)},
          {"engine", plan.engine == collatz::Engine::kBounded ? "bounded" : "exhaustive"},
          {"device", run.device.model},
          {"driver", run.device.driver},
          {"tuning", collatz::ToText(run.tuning)},
          {"verified", run.self_test.ok()},
          {"digest", absl::StrFormat("0x%016X", run.measurement.digest)},
          {"rate", run.measurement.rate()},
          {"unit", "numbers/s"},
          {"seconds", Cell::Seconds(timings.working_seconds())},
          {"sieve_seconds", Cell::Seconds(timings.sieve_seconds())},
          {"test_seconds", Cell::Seconds(timings.test_seconds())},
          {"lookup_seconds", Cell::Seconds(timings.lookup_seconds())},
          {"build_seconds", Cell::Seconds(timings.build_seconds())}};
}

// With several devices, JSON repeats one run at its top level: a wrong one, or else the fastest.
absl::Status PrintCollatzRuns(const std::string& format, const collatz::Plan& plan,
                              const std::vector<CollatzRun>& runs) {
  const Fields summary =
      CollatzRunFields(plan, std::ranges::max(runs, {}, [](const CollatzRun& run) {
                         return std::pair(!run.self_test.ok(), run.measurement.rate());
                       }));
  if (runs.size() == 1) return PrintFields(format, summary);
  std::vector<Column> columns;
  for (const auto& field : summary) columns.emplace_back(field.first.c_str());
  FieldWriter table(format, "runs", columns, {"device", "seconds", "rate", "unit", "verified"});
  for (const CollatzRun& run : runs) table.Row(CollatzRunFields(plan, run));
  return table.Finish(summary);
}

absl::Status RunBenchCollatz(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const collatz::Plan plan, ParseBenchPlan(arguments));
  ASSIGN_OR_RETURN(const double seconds, ParseBenchSeconds(arguments));
  RETURN_IF_ERROR(arguments.RefuseTogether("--tune", {"--tuning"}));
  os::HoldSignals();
  ASSIGN_OR_RETURN(const auto devices, opencl::SelectDevices(arguments.Text("--device")));
  const os::SignalWatcher watcher = ExitWhenStopped();
  std::vector<CollatzRun> runs;
  for (const opencl::DeviceInfo& info : devices) {
    ASSIGN_OR_RETURN(CollatzRun run, TimeCollatz(arguments, info, plan, seconds));
    runs.push_back(std::move(run));
  }
  RETURN_IF_ERROR(PrintCollatzRuns(arguments.format(), plan, runs));
  for (const CollatzRun& run : runs) RETURN_IF_ERROR(run.self_test);
  return absl::OkStatus();
}

}  // namespace

Command BenchCollatzCommand() {
  return {
      .name = "bench collatz",
      .summary = "Time the record search, in numbers covered a second",
      .details =
          "It works on the block that a search from --at would start with, bounded by the "
          "published "
          "records. Builds and the block's tables are timed apart. The host rechecks all that is "
          "found, and the device must pass its self-test. The digest is the same on every device.",
      .examples = {"bench collatz --at 2^64 --seconds 5", "bench collatz --tune"},
      .options =
          {{.name = "--at", .value_name = "N", .help = "The first start", .default_value = "2^64"},
           {.name = "--to",
            .value_name = "N",
            .help = "Cut the block short, as a search to N does"},
           {.name = "--seconds",
            .value_name = "S",
            .help = "How long to run, unless the block ends sooner",
            .default_value = "3"},
           {.name = "--engine",
            .value_name = "ENGINE",
            .help = "Which engine to time",
            .default_value = "bounded",
            .choices = {"bounded", "exhaustive"}},
           {.name = "--tune",
            .value_name = "",
            .help = "First find the device's fastest settings, and save them for later runs"},
           {.name = "--tuning",
            .value_name = "NAME=VALUE,...",
            .help = "Change some settings for this run"}},
      .run = RunBenchCollatz};
}

}  // namespace hailstone::cli
