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
      {"jump_steps=13", "jump_steps=12", "jump_steps=11"},
      {"follow_jumps=2", "follow_jumps=3", "follow_jumps=6"},
      {"window_jumps=1000", "window_jumps=16000"}};
  if (device.is_gpu) {
    rounds.push_back({"group_size=64", "group_size=128", "group_size=512"});
    rounds.push_back({"batch_ms=20", "batch_ms=80"});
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
      device.Build(JoinProgram(engine, tuning, device.info()));
    }));
  }
  return candidates;
}

}  // namespace

Measurement Measure(Searcher& searcher, const Plan& plan, double seconds) {
  Plan counted = plan;
  counted.lists_witnesses = false;  // Or it would have no checksum.
  Collector first_task;
  searcher.Run(Order(counted, kDigestSteps), 0, 1, first_task);
  Order order(plan, kMaxRuleSteps);
  if (plan.lists_witnesses) {
    order.halvings = HalvingsFor(
        order.rules->AliveShare(order.last_step()) * static_cast<double>(plan.hi - plan.lo),
        kWitnessesPerLease);
  }
  Collector timed(seconds);
  searcher.Run(order, 0, plan.geometry.TaskCount(), timed);

  const double share = static_cast<double>(timed.total().end_task()) /
                       static_cast<double>(plan.geometry.TaskCount());
  Measurement measurement{.numbers = share * static_cast<double>(plan.hi - plan.lo),
                          .digest = first_task.total().checksum(),
                          .timings = timed.total().timings(),
                          .by_wall_clock = searcher.timed_by_wall_clock()};
  measurement.timings.set_build_seconds(first_task.total().timings().build_seconds());
  measurement.timings.set_lookup_seconds(measurement.timings.lookup_seconds() +
                                         first_task.total().timings().lookup_seconds());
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
