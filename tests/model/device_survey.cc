#include "tests/model/device_survey.h"

#include "common/collatz/codec.h"
#include "common/collatz/layout.h"
#include "common/collatz/published.h"
#include "common/collatz/rules.h"
#include "tests/support/test_device.h"
#include "worker/collatz/runner.h"

namespace hailstone {
namespace {

struct WitnessCollector final : RunControl {
  bool KeepGoing() override { return true; }
  void Publish(v1::Progress progress) override {
    for (const std::string& n : progress.collatz().witnesses()) starts.push_back(*FromDecimal(n));
  }

  std::vector<Uint128> starts;
};

}  // namespace

std::vector<Uint128> SurveyOnDevice(const collatz::Plan& plan, uint32_t steps) {
  collatz::Plan whole = plan;
  whole.geometry = collatz::LayOutBlock(plan.lo, plan.hi, plan.engine).geometry;
  whole.lists_witnesses = true;
  v1::Lease lease;
  lease.set_end_task(whole.geometry.TaskCount());
  *lease.mutable_collatz()->mutable_plan() = collatz::ToProto(whole);
  lease.mutable_collatz()->set_witness_steps(steps);
  WitnessCollector collector;
  Must(MakeCollatzRunner(TestDevice())->Run(lease, collector));
  return collector.starts;
}

double NumbersPerWitness(Uint128 from) {
  collatz::Plan plan = collatz::LayOutBlock(from, from + (from >> 12), collatz::Engine::kBounded);
  plan.staircase = collatz::Below(collatz::PublishedRecords(plan.steps), from);
  plan.min_delay = plan.staircase.stairs.back().delay + 1;
  plan.mod9 = true;
  const collatz::Rules rules(plan);
  return 1 / rules.AliveShare(rules.WitnessSteps(/*numbers=*/0, /*wanted=*/1));
}

}  // namespace hailstone
