#include "worker/collatz/measure.h"

#include <future>
#include <vector>

#include "worker/collatz/collector.h"

namespace hailstone::collatz {
namespace {

constexpr uint32_t kDigestSteps = 256;
constexpr double kTrialSeconds = 0.3;
// A smaller gain may be noise.
constexpr double kLeastGain = 1.02;

std::vector<std::vector<std::string>> Alternatives(const opencl::DeviceInfo& device) {
  std::vector<std::vector<std::string>> rounds = {
      {"jump_steps=13,first_sift=5,second_sift=9", "jump_steps=12,first_sift=5,second_sift=10",
       "jump_steps=10,first_sift=6,second_sift=12"},
      {"first_sift=7,second_sift=0", "first_sift=4", "second_sift=7", "follow_jumps=3",
       "sift_width=1", "sift_width=4"},
      {"pooled_classes=0", "pooled_classes=2", "pooled_classes=4"}};
  if (device.is_gpu) {
    rounds.push_back({"group_size=64", "group_size=128", "group_size=512"});
    rounds.push_back({"look_ahead=24", "look_ahead=26", "look_ahead=29", "look_ahead=31"});
    rounds.push_back({"batch_ms=20", "batch_ms=80"});
  } else {
    rounds.push_back({"look_ahead=20", "look_ahead=26"});
  }
  return rounds;
}

// Those of `changes` that make another valid tuning, with their programs built side by side.
std::vector<Tuning> BuildCandidates(opencl::Device& device, Engine engine, const Tuning& base,
                                    const std::vector<std::string>& changes) {
  std::vector<Tuning> candidates;
  std::vector<std::future<void>> builds;
  for (const std::string& change : changes) {
    const Tuning tuning = *ParseTuning(change, base);
    if (tuning == base || !ValidateTuning(tuning, device.info()).ok()) continue;
    candidates.push_back(tuning);
    builds.push_back(std::async(std::launch::async, [&device, engine, tuning] {
      device.Build(BoundedProgram(engine, tuning, device.info()));
    }));
  }
  return candidates;
}

}  // namespace

Measurement Measure(Searcher& searcher, const Plan& plan, double seconds) {
  Plan counted = plan;
  counted.lists_witnesses = false;  // Or it would have no checksum.
  Collector first_task;
  // A long block's sieve may leave nothing of the lowest residues.
  const bool is_long = plan.engine == Engine::kCensus || IsDescent(plan.engine);
  const uint64_t task = is_long ? plan.geometry.TaskCount() / 7 : 0;
  searcher.Run(Order(counted, kDigestSteps), task, task + 1, first_task);
  Collector timed(seconds);
  searcher.Run(Order(plan, kMaxRuleSteps), 0, plan.geometry.TaskCount(), timed);

  const double share = static_cast<double>(timed.total().end_task()) /
                       static_cast<double>(plan.geometry.TaskCount());
  Measurement measurement{.numbers = share * static_cast<double>(plan.hi - plan.lo),
                          .digest = first_task.total().checksum(),
                          .timings = timed.total().timings(),
                          .by_wall_clock = searcher.timed_by_wall_clock()};
  measurement.timings.set_build_seconds(first_task.total().timings().build_seconds());
  measurement.timings.set_lookup_seconds(first_task.total().timings().lookup_seconds());
  return measurement;
}

Tuning FindBestTuning(opencl::Device& device, const Plan& plan,
                      const std::function<void(const Tuning&, double rate)>& tried) {
  const auto measure = [&](const Tuning& tuning) {
    Searcher searcher(device, tuning);
    Measurement measurement = Measure(searcher, plan, kTrialSeconds);
    tried(tuning, measurement.rate());
    return measurement;
  };
  Tuning best = DefaultTuning(device.info());
  Measurement record = measure(best);
  for (const std::vector<std::string>& changes : Alternatives(device.info())) {
    for (const Tuning& tuning : BuildCandidates(device, plan.engine, best, changes)) {
      // A driver may refuse a large work-group only when it is launched.
      const absl::StatusOr<Measurement> trial =
          opencl::Catching([&]() -> absl::StatusOr<Measurement> { return measure(tuning); });
      if (absl::IsDataLoss(trial.status()) || (trial.ok() && trial->digest != record.digest)) {
        throw opencl::WrongResult("the device gave another answer with " + ToText(tuning));
      }
      if (trial.ok() && trial->rate() > kLeastGain * record.rate()) {
        best = tuning;
        record = *trial;
      }
    }
  }
  return best;
}

}  // namespace hailstone::collatz
