#include "worker/collatz/self_test.h"

#include <algorithm>
#include <utility>

#include "common/collatz/delay.h"
#include "common/collatz/layout.h"
#include "common/collatz/published.h"
#include "worker/collatz/collector.h"

namespace hailstone::collatz {
namespace {

// Runs the task that holds `middle`, in a block that is long enough to use every kind of table.
void CheckAround(Searcher& searcher, Uint128 middle, Plan plan) {
  constexpr uint32_t kTaskSize = 5;
  // Late enough for every pass to take part, and early enough to leave starts to count.
  constexpr uint32_t kWitnessSteps = 200;
  plan.records_only = false;
  plan.lists_witnesses = false;
  plan.delta_n = 0;
  plan.geometry.task_size = kTaskSize;
  plan.min_delay = DelaysOf(middle, plan.step_budget)->standard;
  plan.min_score = ScoreOf(QuantityOf(plan), middle).value();
  const Order order(plan, kWitnessSteps);
  Collector collector;
  const uint64_t task = plan.geometry.TaskOf(middle);
  searcher.Run(order, task, task + 1, collector);

  uint64_t count = 0;
  uint64_t checksum = 0;
  int hits = 0;
  const uint32_t k = plan.geometry.k;
  for (Uint128 first = (plan.lo >> k << k) + (task << kTaskSize); first < plan.hi;
       first += Uint128{1} << k) {
    for (Uint128 n = std::max(first, plan.lo); n < std::min(first + (1 << kTaskSize), plan.hi);
         ++n) {
      if (!order.rules->IsAlive(n, kWitnessSteps)) continue;
      const Delays delays = DelaysOf(n, plan.step_budget).value();
      ++count;
      checksum += static_cast<uint64_t>(n) * (delays.standard + 1);
      hits += IsHit(plan, n, delays) ? 1 : 0;
    }
  }
  const v1::Progress& found = collector.total();
  if (hits == 0 || found.count() != count || found.checksum() != checksum ||
      found.collatz().hits_size() != hits) {
    throw opencl::WrongResult("the device gave a wrong answer for the starts near " +
                              ToDecimal(middle));
  }
}

void CheckAround(Searcher& searcher, Uint128 middle, uint64_t radius, Engine engine) {
  CheckAround(searcher, middle, PlanFromPublished(middle - radius, middle + radius, engine));
}

// The curve is straight, and passes just under `middle`.
void CheckCensusAround(Searcher& searcher, Uint128 middle, uint32_t ceiling_height) {
  constexpr uint64_t kRadius = uint64_t{1} << 30;
  constexpr uint32_t kSlope = 30;
  const int64_t ticks = LogBelow(middle - kRadius);
  const uint32_t delay = DelaysOf(middle, kDefaultStepBudget)->standard - 1;
  const auto octaves = static_cast<uint32_t>(ticks / kTicksPerBit) - 20;
  Curve curve{{{20 * kTicksPerBit, delay - kSlope * octaves},
               {ticks, delay},
               {ticks + kTicksPerBit, delay + kSlope}}};
  const Plan plan = PlanFromPublished(middle - kRadius, middle + kRadius, Engine::kBounded);
  CheckAround(searcher, middle, AsCensus(plan, std::move(curve), ceiling_height));
}

Plan DescentPlanFromPublished(Uint128 lo, Uint128 limit, Engine engine) {
  const RecordTable table = Below(PublishedTable(QuantityOf(engine, Steps::kStandard)), lo);
  const mpz_class to_beat = table.records.empty() ? 0 : table.records.back().score;
  Plan plan = LayOutDescentBlock(lo, limit, engine, to_beat);
  CompleteDescentPlan(Steps::kStandard, to_beat, plan);
  plan.lists_witnesses = CanListWitnesses(plan, {});
  FitTasksToWork(plan);
  return plan;
}

}  // namespace

Plan PlanFromPublished(Uint128 lo, Uint128 limit, Engine engine) {
  if (IsDescent(engine)) return DescentPlanFromPublished(lo, limit, engine);
  Plan plan = LayOutBlock(lo, limit, engine);
  plan.staircase = Below(PublishedRecords(Steps::kStandard), lo);
  plan.min_delay = plan.staircase.stairs.empty() ? 0 : plan.staircase.stairs.back().delay + 1;
  plan.records_only = true;
  plan.mod9 = true;
  FitTasksToWork(plan);
  return plan;
}

Plan AsCensus(Plan plan, Curve curve, uint32_t ceiling_height) {
  plan.engine = Engine::kCensus;
  plan.rule_version = kRuleVersion2.number;
  plan.min_delay = curve.LeastLongDelay(plan.lo);
  plan.records_only = false;
  plan.curve = std::move(curve);
  plan.ceiling_height = ceiling_height;
  return plan;
}

void RunSelfTest(Searcher& searcher, Engine engine) {
  // A record for each width of arithmetic, and a start whose path outgrows 128 bits.
  const Uint128 narrow = 100759293214567;
  const Uint128 wide = *FromDecimal("28019077177231758495");
  const Uint128 outgrowing = *FromDecimal("274133054632352106267");
  switch (engine) {
    case Engine::kExhaustive:
      return CheckAround(searcher, outgrowing, 1 << 15, engine);
    case Engine::kBounded:
      CheckAround(searcher, narrow, uint64_t{1} << 31, engine);
      return CheckAround(searcher, wide, uint64_t{1} << 31, engine);
    case Engine::kCensus:
      // The ceilings are low, so that there are many flyers.
      CheckCensusAround(searcher, narrow, 4);
      return CheckCensusAround(searcher, wide, 6);
    case Engine::kPath:
      CheckAround(searcher, 1410123943, 1 << 28, engine);
      return CheckAround(searcher, outgrowing, uint64_t{1} << 31, engine);
    case Engine::kGlide:
      CheckAround(searcher, 13179928405231, uint64_t{1} << 31, engine);
      return CheckAround(searcher, 2602714556700227743, uint64_t{1} << 31, engine);
  }
}

}  // namespace hailstone::collatz
