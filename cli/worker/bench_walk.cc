#include "absl/strings/str_cat.h"
#include "cli/exit.h"
#include "cli/logging.h"
#include "cli/output.h"
#include "cli/worker/bench_seconds.h"
#include "cli/worker/commands.h"
#include "common/census/curve_choice.h"
#include "common/census/tree.h"
#include "common/census/walk_sizes.h"
#include "worker/collatz/whole_walk.h"
#include "worker/opencl/wall_clock.h"

namespace hailstone::cli {
namespace {

struct BenchWalkOptions : GlobalOptions {
  Option<Uint128> to{this,
                     {"--to", "N", "The census's end", "46.5e18"},
                     Between<Uint128>(2, collatz::kLongestStage)};
  Option<bool> classes{this,
                       {"--find", "KIND", "The records that the census seeks", "class"},
                       {{"delay", false}, {"class", true}}};
  Option<double> seconds{this,
                         {"--seconds", "S", "How long to run, unless the walk ends sooner", "3"},
                         ParseBenchSeconds};
};

// For want of the roots it goes from the known starts, whose trees are a part of the whole.
collatz::WalkPlan KnownPartOfWalk(const BenchWalkOptions& options) {
  const collatz::Census census =
      collatz::ChooseCensus({.curve = {}, .reach = *options.to}, *options.classes);
  const collatz::Band band(census);
  const collatz::LeastStarts examples = FindExamples(census.steps, census.reach, {});
  const std::set<collatz::Branch> bases = KnownBases(band, examples.Below());
  return {census, {bases.begin(), bases.end()}, SoughtBounds(band, {}, examples)};
}

absl::StatusOr<Fields> TimeWalk(const collatz::WalkPlan& plan, double most_seconds,
                                const opencl::DeviceInfo& info) {
  ASSIGN_OR_RETURN(const std::unique_ptr<opencl::Device> device, opencl::Device::Open(info));
  return opencl::Catching([&]() -> absl::StatusOr<Fields> {
    Notice(absl::StrCat("Timing the walk to ", ToDecimal(plan.census.reach), " on ", info.model));
    opencl::Stopwatch clock;
    collatz::Walker walker(*device, collatz::SavedTuning(info));
    walker.SelfTest();
    const double build_seconds = clock.Lap();
    const auto goes_on = [&] {
      return clock.Seconds() < most_seconds || walker.forks_walked() == 0;
    };
    const bool ended = WalkWhole(walker, plan, goes_on, [](Uint128 /*long_runner*/) {});
    const double seconds = clock.Seconds();
    const auto forks = static_cast<double>(walker.forks_walked());
    return Fields{{"kind", "walk"},
                  {"to", Cell::Wide(plan.census.reach)},
                  {"ceiling_height", plan.census.ceiling_height},
                  {"device", info.model},
                  {"driver", info.driver},
                  {"verified", true},
                  {"rate", forks / seconds},
                  {"unit", "forks/s"},
                  {"seconds", Cell::Seconds(seconds)},
                  {"build_seconds", Cell::Seconds(build_seconds)},
                  {"forks", forks},
                  {"forks_expected", EstimateForks(plan.census)},
                  {"ended", ended}};
  });
}

absl::Status RunBenchWalk(const BenchWalkOptions& options) {
  ExitWhenStopped();
  ASSIGN_OR_RETURN(const auto devices, opencl::SelectDevices(*options.device));
  const collatz::WalkPlan plan = KnownPartOfWalk(options);
  std::vector<Fields> runs;
  for (const opencl::DeviceInfo& info : devices) {
    ASSIGN_OR_RETURN(runs.emplace_back(), TimeWalk(plan, *options.seconds, info));
  }
  if (runs.size() == 1) return PrintFields(*options.format, runs.front());
  FieldWriter table(*options.format, "runs", ColumnsOf(runs.front()),
                    {"device", "to", "seconds", "rate", "unit"});
  for (const Fields& run : runs) table.Row(run);
  return table.Finish(runs.front());
}

}  // namespace

Command BenchWalkCommand() {
  return {.name = "bench walk",
          .summary = "Time a census's backward walk, in forks a second",
          .details =
              "It walks back from the known starts, with the checks on the device. The host's "
              "share of the work is timed too. A device that fails a check gives no figure.",
          .examples = {"bench walk --to 46.5e18", "bench walk --to 1e16 --find delay"},
          .run = RunBenchWalk,
          .takes_device = true};
}

}  // namespace hailstone::cli
