#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/exit.h"
#include "cli/logging.h"
#include "cli/output.h"
#include "cli/worker/bench_seconds.h"
#include "cli/worker/commands.h"
#include "common/census/census_plan.h"
#include "common/census/curve_choice.h"
#include "common/collatz/layout.h"
#include "common/humanize.h"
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

struct BenchCollatzOptions : GlobalOptions {
  Option<Uint128> at{
      this, {"--at", "N", "The first start", "2^64"}, Between<Uint128>(1, kStartLimit - 1)};
  // A number, whose limit depends on --at.
  Option<std::string> to{
      this,
      {"--to", "N",
       "The search's end; a census needs it, and for paths and glides it is twice --at"}};
  Option<double> seconds{this,
                         {"--seconds", "S", "How long to run, unless the block ends sooner", "3"},
                         ParseBenchSeconds};
  Option<collatz::Engine> variant{this,
                                  {"--variant", "ENGINE", "Which engine to time", "bounded"},
                                  {{"census", collatz::Engine::kCensus},
                                   {"bounded", collatz::Engine::kBounded},
                                   {"exhaustive", collatz::Engine::kExhaustive}}};
  Option<v1::Find> find{this,
                        {"--find", "KIND", "The records that the search seeks", "delay"},
                        {{"delay", v1::FIND_DELAY},
                         {"class", v1::FIND_CLASS},
                         {"path", v1::FIND_PATH},
                         {"glide", v1::FIND_GLIDE}}};
  Option<int> repeats{
      this, {"--repeats", "N", "Report the median of this many runs", "1"}, Between(1, 1000)};
  Flag sweep{this, "--sweep",
             "Time the bounded and exhaustive engines at --at and at three smaller starts"};
  Option<uint64_t> seed{
      this, {"--seed", "N", "As for the other jobs; a search draws nothing from it", "1"}};
  Flag tune{this, "--tune",
            "First find the device's fastest settings, and save them for later runs"};
  Option<std::string> tuning{this,
                             {.name = "--tuning",
                              .value_name = "NAME=VALUE,...",
                              .help = "Change some settings for this run",
                              .is_list = true}};
};

// The block that holds `at`, as a coordinator plans it for a census from 1 to `to`.
collatz::Plan CensusPlanAt(Uint128 at, Uint128 to, bool seeks_classes) {
  const collatz::Census census = collatz::ChooseCensus({.curve = {}, .reach = to}, seeks_classes);
  collatz::Plan plan = LayOutCensusBlock(census, 1, to);
  while (plan.hi <= at) plan = LayOutCensusBlock(census, plan.hi, to);
  CompleteCensusPlan(census, RecordsAmong(FindExamples(census.steps, to, {}).Below()), plan);
  CutIntoTasks(plan);
  return plan;
}

// The same for a path or glide search, had it found just the published records.
collatz::Plan PathOrGlidePlanAt(Uint128 at, Uint128 to, collatz::Engine engine) {
  // Each high power of 2 begins a block, and the blocks of an octave have one length.
  const Uint128 octave = Uint128{1} << collatz::LogBelow(at) / collatz::kTicksPerBit;
  const bool is_high = octave > collatz::kFirstDescentOctave;
  collatz::Plan plan = PlanFromPublished(is_high ? octave / 2 : 1, to, engine);
  while (plan.hi <= at) {
    const Uint128 length = plan.hi - plan.lo;
    const Uint128 skipped = is_high ? std::max<Uint128>((at - plan.hi) / length, 1) - 1 : 0;
    plan = PlanFromPublished(plan.hi + skipped * length, to, engine);
  }
  return plan;
}

absl::StatusOr<std::vector<collatz::Plan>> ParseBenchPlans(const BenchCollatzOptions& options) {
  RETURN_IF_ERROR(options.sweep.Excludes({&options.to}));
  const Uint128 at = *options.at;
  Uint128 to = kStartLimit;
  if (options.to.given()) {
    ASSIGN_OR_RETURN(to, options.to.Named(ParseNumberBetween(*options.to, at + 1, kStartLimit)));
  }
  if (*options.find == v1::FIND_PATH || *options.find == v1::FIND_GLIDE) {
    const bool path = *options.find == v1::FIND_PATH;
    const std::string why = absl::StrCat("cannot be used with --find ", path ? "path" : "glide",
                                         ", which has only one engine");
    if (options.variant.given()) return options.variant.Refuse(why);
    if (options.sweep.given()) return options.sweep.Refuse(why);
    if (!options.to.given()) to = std::min(2 * at, kStartLimit);
    return std::vector{
        PathOrGlidePlanAt(at, to, path ? collatz::Engine::kPath : collatz::Engine::kGlide)};
  }
  const bool seeks_classes = *options.find == v1::FIND_CLASS;
  if (seeks_classes && options.variant.given() && *options.variant != collatz::Engine::kCensus) {
    return options.find.Refuse("only --variant census finds class records");
  }
  if (seeks_classes || *options.variant == collatz::Engine::kCensus) {
    if (!options.to.given() || to > collatz::kLongestStage) {
      return absl::InvalidArgumentError("a census is planned for its end: give --to, up to 2^80");
    }
    return std::vector{CensusPlanAt(at, to, seeks_classes)};
  }
  const bool sweep = *options.sweep;
  std::vector<collatz::Plan> plans;
  for (const collatz::Engine engine : {collatz::Engine::kBounded, collatz::Engine::kExhaustive}) {
    if (engine != *options.variant && (!sweep || options.variant.given())) continue;
    for (int shift = sweep ? 24 : 0; shift >= 0; shift -= 8) {
      if (at >> shift > 0) plans.push_back(collatz::PlanFromPublished(at >> shift, to, engine));
    }
  }
  return plans;
}

absl::StatusOr<collatz::Tuning> TuneAndSave(opencl::Device& device, const collatz::Plan& timed) {
  // The tuning will serve every search, so a block that may be unusual does not choose it.
  const collatz::Plan plan =
      timed.engine == collatz::Engine::kCensus || IsDescent(timed.engine)
          ? timed
          : collatz::PlanFromPublished(Uint128{1} << 64, kStartLimit, collatz::Engine::kBounded);
  const collatz::Tuning best =
      collatz::FindBestTuning(device, plan, [](const collatz::Tuning& tuning, double rate) {
        Notice(absl::StrCat(HumanCount(rate), "/s with ", collatz::ToText(tuning)));
      });
  RETURN_IF_ERROR(collatz::SaveTuning(best, device.info()));
  Notice(absl::StrCat("Saved for ", device.info().model, ": ", collatz::ToText(best)));
  return best;
}

absl::StatusOr<collatz::Tuning> ChooseTuning(const BenchCollatzOptions& options,
                                             opencl::Device& device, const collatz::Plan& timed) {
  if (*options.tune) return TuneAndSave(device, timed);
  const absl::StatusOr<collatz::Tuning> tuning =
      collatz::ParseTuning(*options.tuning, collatz::SavedTuning(device.info()));
  const absl::Status valid =
      tuning.ok() ? collatz::ValidateTuning(*tuning, device.info()) : tuning.status();
  if (!valid.ok()) return options.tuning.Refuse(std::string(valid.message()));
  return *tuning;
}

collatz::Measurement MedianMeasurement(collatz::Searcher& searcher, const collatz::Plan& plan,
                                       const BenchCollatzOptions& options) {
  std::vector<collatz::Measurement> measurements(*options.repeats);
  std::ranges::generate(measurements,
                        [&] { return collatz::Measure(searcher, plan, *options.seconds); });
  std::ranges::sort(measurements, {}, &collatz::Measurement::rate);
  return measurements[(measurements.size() - 1) / 2];
}

absl::Status TimeCollatz(const BenchCollatzOptions& options, const opencl::DeviceInfo& info,
                         const std::vector<collatz::Plan>& plans, std::vector<CollatzRun>& runs) {
  ASSIGN_OR_RETURN(const std::unique_ptr<opencl::Device> device, opencl::Device::Open(info));
  return opencl::Catching([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const collatz::Tuning tuning, ChooseTuning(options, *device, plans.front()));
    collatz::Searcher searcher(*device, tuning);
    for (const collatz::Plan& plan : plans) {
      Notice(absl::StrCat("Timing the search from ", ToDecimal(plan.lo), " on ", info.model));
      runs.push_back({plan, info, tuning, MedianMeasurement(searcher, plan, options), {}});
      if (runs.back().measurement.by_wall_clock) {
        Warn(info.model +
             ": its driver's times disagree with the wall clock, so the stages are timed together "
             "by the wall clock");
      }
      runs.back().self_test = opencl::Catching(
          [&] { collatz::EngineTest(plan.engine, plan.geometry.IsSliced()).Run(searcher); });
    }
    return absl::OkStatus();
  });
}

Fields CollatzRunFields(const CollatzRun& run) {
  const collatz::Plan& plan = run.plan;
  const v1::StageTimings& timings = run.measurement.timings;
  return {{"kind", "collatz"},
          {"at", Cell::Wide(plan.lo)},
          {"variant", NameOf(plan.engine)},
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
          {"build_seconds", Cell::Seconds(timings.build_seconds())},
          {"witnesses", plan.lists_witnesses}};
}

// With several runs, JSON repeats one at its top level: a wrong one, or else the fastest.
absl::Status PrintCollatzRuns(const std::string& format, const std::vector<CollatzRun>& runs) {
  const Fields summary = CollatzRunFields(std::ranges::max(runs, {}, [](const CollatzRun& run) {
    return std::pair(!run.self_test.ok(), run.measurement.rate());
  }));
  if (runs.size() == 1) return PrintFields(format, summary);
  FieldWriter table(format, "runs", ColumnsOf(summary),
                    {"device", "at", "variant", "seconds", "rate", "unit", "verified"});
  for (const CollatzRun& run : runs) table.Row(CollatzRunFields(run));
  return table.Finish(summary);
}

absl::Status RunBenchCollatz(const BenchCollatzOptions& options) {
  RETURN_IF_ERROR(options.tune.Excludes({&options.tuning}));
  ASSIGN_OR_RETURN(std::vector<collatz::Plan> plans, ParseBenchPlans(options));
  for (collatz::Plan& plan : plans) plan.lists_witnesses = ListsWitnesses(plan, plan.hi, {});
  ExitWhenStopped();
  ASSIGN_OR_RETURN(const auto devices, opencl::SelectDevices(*options.device));
  std::vector<CollatzRun> runs;
  for (const opencl::DeviceInfo& info : devices) {
    RETURN_IF_ERROR(TimeCollatz(options, info, plans, runs));
  }
  RETURN_IF_ERROR(PrintCollatzRuns(*options.format, runs));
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
          "published records. For a census, paths or glides, it is the block at --at of a search "
          "from 1 to --to. "
          "Builds and the block's tables are timed apart. The host rechecks all that is "
          "found, and the device must pass its self-test. The digest is the same on every device.",
      .examples = {"bench collatz --at 2^64 --seconds 5",
                   "bench collatz --variant census --at 46e18 --to 46.5e18",
                   "bench collatz --find path --at 2^71", "bench collatz --tune"},
      .run = RunBenchCollatz,
      .takes_device = true};
}

}  // namespace hailstone::cli
