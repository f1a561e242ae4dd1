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
  collatz::Plan plan;
  opencl::DeviceInfo device;
  collatz::Tuning tuning;
  collatz::Measurement measurement;
  absl::Status self_test;
};

struct CollatzBench {
  std::vector<collatz::Plan> plans;
  double seconds = 0;
  int repeats = 1;
};

absl::StatusOr<std::vector<collatz::Plan>> ParseBenchPlans(const Arguments& arguments) {
  RETURN_IF_ERROR(arguments.RefuseTogether("--sweep", {"--to"}));
  ASSIGN_OR_RETURN(const Uint128 at, arguments.Wide("--at", 1, kStartLimit - 1));
  Uint128 to = kStartLimit;
  if (arguments.Has("--to")) {
    ASSIGN_OR_RETURN(to, arguments.Wide("--to", at + 1));
  }
  const bool sweep = arguments.Has("--sweep");
  std::vector<collatz::Plan> plans;
  for (const collatz::Engine engine : {collatz::Engine::kBounded, collatz::Engine::kExhaustive}) {
    const bool named =
        (arguments.Text("--variant") == "exhaustive") == (engine == collatz::Engine::kExhaustive);
    if (!named && (!sweep || arguments.Has("--variant"))) continue;
    for (int shift = sweep ? 24 : 0; shift >= 0; shift -= 8) {
      if (at >> shift > 0) plans.push_back(collatz::PlanFromPublished(at >> shift, to, engine));
    }
  }
  return plans;
}

absl::StatusOr<double> ParseBenchSeconds(const Arguments& arguments) {
  absl::StatusOr<double> seconds = arguments.Real("--seconds");
  if (const auto duration = arguments.Duration("--seconds"); !seconds.ok() && duration.ok()) {
    seconds = std::chrono::duration<double>(*duration).count();
  }
  if (!seconds.ok() || (*seconds > 0 && *seconds <= 86'400)) return seconds;
  return arguments.Refuse("--seconds", "must be above 0 and at most 86400");
}

absl::StatusOr<CollatzBench> ParseCollatzBench(const Arguments& arguments) {
  RETURN_IF_ERROR(arguments.RefuseTogether("--tune", {"--tuning"}));
  RETURN_IF_ERROR(arguments.Integer<uint64_t>("--seed").status());
  CollatzBench bench;
  ASSIGN_OR_RETURN(bench.plans, ParseBenchPlans(arguments));
  ASSIGN_OR_RETURN(bench.seconds, ParseBenchSeconds(arguments));
  ASSIGN_OR_RETURN(bench.repeats, arguments.Integer<int>("--repeats", 1, 1000));
  return bench;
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

collatz::Measurement MedianMeasurement(collatz::Searcher& searcher, const collatz::Plan& plan,
                                       const CollatzBench& bench) {
  std::vector<collatz::Measurement> measurements(bench.repeats);
  std::ranges::generate(measurements,
                        [&] { return collatz::Measure(searcher, plan, bench.seconds); });
  std::ranges::sort(measurements, {}, &collatz::Measurement::rate);
  return measurements[(measurements.size() - 1) / 2];
}

absl::Status TimeCollatz(const Arguments& arguments, const opencl::DeviceInfo& info,
                         const CollatzBench& bench, std::vector<CollatzRun>& runs) {
  ASSIGN_OR_RETURN(const std::unique_ptr<opencl::Device> device, opencl::Device::Open(info));
  return opencl::Catching([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const collatz::Tuning tuning, ChooseTuning(arguments, *device));
    collatz::Searcher searcher(*device, tuning);
    for (const collatz::Plan& plan : bench.plans) {
      Notice(absl::StrCat("Timing the search from ", ToDecimal(plan.lo), " on ", info.model));
      runs.push_back({plan, info, tuning, MedianMeasurement(searcher, plan, bench), {}});
      if (runs.back().measurement.by_wall_clock) {
        Warn(info.model +
             ": its driver's times disagree with the wall clock, so the stages are timed together "
             "by the wall clock");
      }
      runs.back().self_test = opencl::Catching([&] { collatz::RunSelfTest(searcher); });
    }
    return absl::OkStatus();
  });
}

Fields CollatzRunFields(const CollatzRun& run) {
  const collatz::Plan& plan = run.plan;
  const v1::StageTimings& timings = run.measurement.timings;
  return {{"kind", "collatz"},
          {"at", Cell::Wide(plan.lo)},
          {"variant", plan.engine == collatz::Engine::kBounded ? "bounded" : "exhaustive"},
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

// With several runs, JSON repeats one at its top level: a wrong one, or else the fastest.
absl::Status PrintCollatzRuns(const std::string& format, const std::vector<CollatzRun>& runs) {
  const Fields summary = CollatzRunFields(std::ranges::max(runs, {}, [](const CollatzRun& run) {
    return std::pair(!run.self_test.ok(), run.measurement.rate());
  }));
  if (runs.size() == 1) return PrintFields(format, summary);
  std::vector<Column> columns;
  for (const auto& field : summary) columns.emplace_back(field.first.c_str());
  FieldWriter table(format, "runs", columns,
                    {"device", "at", "variant", "seconds", "rate", "unit", "verified"});
  for (const CollatzRun& run : runs) table.Row(CollatzRunFields(run));
  return table.Finish(summary);
}

absl::Status RunBenchCollatz(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const CollatzBench bench, ParseCollatzBench(arguments));
  os::HoldSignals();
  ASSIGN_OR_RETURN(const auto devices, opencl::SelectDevices(arguments.Text("--device")));
  const os::SignalWatcher watcher = ExitWhenStopped();
  std::vector<CollatzRun> runs;
  for (const opencl::DeviceInfo& info : devices) {
    RETURN_IF_ERROR(TimeCollatz(arguments, info, bench, runs));
  }
  RETURN_IF_ERROR(PrintCollatzRuns(arguments.format(), runs));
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
          "published records. Builds and the block's tables are timed apart. The host rechecks all "
          "that is "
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
           {.name = "--variant",
            .value_name = "ENGINE",
            .help = "Which engine to time",
            .default_value = "bounded",
            .choices = {"bounded", "exhaustive"}},
           {.name = "--repeats",
            .value_name = "N",
            .help = "Report the median of this many runs",
            .default_value = "1"},
           {.name = "--sweep",
            .value_name = "",
            .help = "Time both engines at --at and at three smaller starts"},
           {.name = "--seed",
            .value_name = "N",
            .help = "As for the other jobs; a search draws nothing from it",
            .default_value = "1"},
           {.name = "--tune",
            .value_name = "",
            .help = "First find the device's fastest settings, and save them for later runs"},
           {.name = "--tuning",
            .value_name = "NAME=VALUE,...",
            .help = "Change some settings for this run"}},
      .run = RunBenchCollatz};
}

}  // namespace hailstone::cli
