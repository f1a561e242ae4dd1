#include "worker/collatz/self_test.h"

#include <algorithm>
#include <future>
#include <utility>

#include "common/collatz/delay.h"
#include "common/collatz/layout.h"
#include "common/collatz/published.h"
#include "worker/collatz/collector.h"

namespace hailstone::collatz {
namespace {

// Late enough for every pass to take part, and early enough to leave starts to count.
constexpr uint32_t kWitnessSteps = 200;
constexpr uint32_t kHalvings = 3;

// The later steps' rules would only take time to prepare.
Order ShortOrder(const Plan& plan) {
  RuleTables tables = TablesOf(plan);
  for (auto* table : {&tables.need, &tables.ceiling, &tables.stair_need}) {
    table->resize(std::min<size_t>(table->size(), kWitnessSteps + 1));
  }
  return {plan, kWitnessSteps, std::move(tables)};
}

using Check = std::function<void(Searcher&)>;

struct Totals {
  uint64_t count = 0;
  uint64_t checksum = 0;
  int hits = 0;
  int witnesses = 0;

  bool operator==(const Totals&) const = default;
};

Totals PlainTotals(const Order& order, uint64_t task) {
  const Plan& plan = order.plan;
  const uint32_t k = plan.geometry.k;
  const uint32_t task_size = plan.geometry.task_size;
  Totals totals;
  for (Uint128 base = plan.lo >> k << k; base < plan.hi; base += Uint128{1} << k) {
    const Uint128 end = std::min(base + ((task + 1) << task_size), plan.hi);
    for (Uint128 n = std::max(base + (task << task_size), plan.lo); n < end; ++n) {
      if (!order.rules->IsAlive(n, kWitnessSteps)) continue;
      const Delays delays = DelaysOf(n, plan.step_budget).value();
      ++totals.count;
      totals.checksum += static_cast<uint64_t>(n) * (delays.standard + 1);
      totals.hits += IsHit(plan, n, delays) ? 1 : 0;
      totals.witnesses += IsSampled(n, delays.shortcut, order.halvings) ? 1 : 0;
    }
  }
  return totals;
}

v1::Progress AnswerTo(Searcher& searcher, const Order& order, uint64_t task) {
  Collector collector;
  searcher.Run(order, task, task + 1, collector);
  return collector.total();
}

// Compares the answer to a run of residues, or to the only slice, with plain arithmetic.
Check CheckTask(Plan plan, Uint128 middle, uint64_t task) {
  plan.records_only = false;
  plan.lists_witnesses = false;
  plan.delta_n = 0;
  plan.min_delay = DelaysOf(middle, plan.step_budget)->standard;
  plan.min_score = ScoreOf(QuantityOf(plan), middle).value();
  Order order = ShortOrder(plan);
  order.halvings = kHalvings;
  const auto expected = std::async(std::launch::async, PlainTotals, order, task).share();
  return [=](Searcher& searcher) {
    const v1::Progress answer = AnswerTo(searcher, order, task);
    const Totals found{answer.count(), answer.checksum(), answer.collatz().hits_size(),
                       answer.collatz().witnesses_size()};
    if (found.hits == 0 || found != expected.get()) {
      throw opencl::WrongResult("the device gave a wrong answer for the starts near " +
                                ToDecimal(middle));
    }
  };
}

// The few residues around that of `middle`, in all of the plan's range.
Check CheckResiduesAround(Uint128 middle, Plan plan) {
  plan.geometry.task_size = 4;
  return CheckTask(plan, middle, plan.geometry.TaskOf(middle));
}

Check CheckAllSlices(Uint128 middle, Plan plan) {
  constexpr uint32_t kBits = 8;
  plan.geometry = {kBits, kBits, 0, {0, 1, 2, 3, 4, 5, 6, 7, 8}};
  return CheckTask(plan, middle, 0);
}

// Its sums and columns are as long as a search's. It is too long for plain arithmetic, but `record`
// must be found in it, and the batch must pass its checks.
Check CheckSliceOf(Uint128 record, Plan plan) {
  constexpr uint32_t kBits = 27;
  plan.records_only = false;
  plan.geometry = {kBits, 0, 0, std::vector<uint32_t>(kBits + 1, 39)};
  return [record, order = ShortOrder(plan)](Searcher& searcher) {
    const v1::Progress answer = AnswerTo(searcher, order, order.plan.geometry.TaskOf(record));
    if (std::ranges::count(answer.collatz().hits(), ToDecimal(record), &v1::Hit::n) != 1) {
      throw opencl::WrongResult("the device missed the record " + ToDecimal(record));
    }
  };
}

Plan UncutPlanFromPublished(Uint128 lo, Uint128 limit, Engine engine) {
  if (IsDescent(engine)) {
    const RecordTable table = Below(PublishedTable(QuantityOf(engine, Steps::kStandard)), lo);
    const mpz_class to_beat = table.records.empty() ? 0 : table.records.back().score;
    Plan plan = LayOutDescentBlock(lo, limit, engine, to_beat);
    CompleteDescentPlan(Steps::kStandard, to_beat, plan);
    return plan;
  }
  Plan plan = LayOutBlock(lo, limit, engine);
  plan.staircase = Below(PublishedRecords(Steps::kStandard), lo);
  plan.min_delay = plan.staircase.stairs.empty() ? 0 : plan.staircase.stairs.back().delay + 1;
  plan.records_only = true;
  plan.mod9 = true;
  return plan;
}

// A census's curve is straight, and passes just under `middle`.
Plan PlanAround(Uint128 middle, uint64_t radius, Engine engine) {
  if (engine != Engine::kCensus)
    return UncutPlanFromPublished(middle - radius, middle + radius, engine);
  // The ceiling is low, so that there are many flyers.
  const uint32_t ceiling_height = middle >> 48 == 0 ? 4 : 6;
  constexpr uint32_t kSlope = 30;
  const int64_t ticks = LogBelow(middle - radius);
  const uint32_t delay = DelaysOf(middle, kDefaultStepBudget)->standard - 1;
  const auto octaves = static_cast<uint32_t>(ticks / kTicksPerBit) - 20;
  Curve curve{{{20 * kTicksPerBit, delay - kSlope * octaves},
               {ticks, delay},
               {ticks + kTicksPerBit, delay + kSlope}}};
  return AsCensus(PlanAround(middle, radius, Engine::kBounded), std::move(curve), ceiling_height);
}

}  // namespace

Plan PlanFromPublished(Uint128 lo, Uint128 limit, Engine engine) {
  Plan plan = UncutPlanFromPublished(lo, limit, engine);
  CutIntoTasks(plan);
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

EngineTest::EngineTest(Engine engine, bool sliced) {
  const auto check = [&](const auto& how, Uint128 middle, uint64_t radius) {
    checks_.push_back(how(middle, PlanAround(middle, radius, engine)));
  };
  const Uint128 outgrows_128_bits = *FromDecimal("274133054632352106267");
  if (engine == Engine::kExhaustive) {
    check(CheckResiduesAround, outgrows_128_bits, 1 << 15);
    return;
  }

  const Uint128 record = engine == Engine::kBounded ? 931386509544713451
                         : engine == Engine::kGlide ? 2602714556700227743
                                                    : outgrows_128_bits;
  const Uint128 narrow = IsDescent(engine) ? record : 100759293214567;
  // This needs the wider arithmetic. Far out the rules for delays leave most starts, so few are
  // tried.
  const Uint128 wide = (Uint128{1} << 80) - 1;
  if (sliced) {
    check(CheckAllSlices, narrow, 1 << 16);
    check(CheckAllSlices, wide, 1 << 11);
    check(CheckSliceOf, record, uint64_t{1} << 48);
  } else {
    check(CheckResiduesAround, narrow, 1 << 30);
    check(CheckResiduesAround, wide, 1 << 11);
  }
}

void EngineTest::Run(Searcher& searcher) const {
  for (const Check& check : checks_) check(searcher);
}

}  // namespace hailstone::collatz
