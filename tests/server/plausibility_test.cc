// What the real kernels count is held against what the coordinator says that they must.
#include "server/collatz/plausibility.h"

#include <gmock/gmock.h>

#include <random>

#include "common/collatz/layout.h"
#include "common/collatz/published.h"
#include "common/questions/questions.h"
#include "server/collatz/witnesses.h"
#include "tests/model/seeds.h"
#include "tests/support/status_checks.h"
#include "tests/support/test_device.h"
#include "worker/collatz/collector.h"
#include "worker/collatz/runner.h"

namespace hailstone::collatz {
namespace {

FrozenPlan BlockAt(Uint128 lo, Uint128 limit, Engine engine,
                   std::optional<uint32_t> min_delay = std::nullopt) {
  v1::CollatzJob job;
  job.set_to(ToDecimal(limit));
  if (min_delay) job.set_min_delay(*min_delay);
  const auto question = Must(ReadQuestion(job));
  const Staircase below = Below(PublishedRecords(Steps::kStandard), lo);
  Plan plan = LayOutBlock(lo, limit, engine);
  question->CompletePlan(plan, {AsScored(below.stairs), below.frontier, below.frontier < lo});
  plan.lists_witnesses = ListsWitnesses(plan, limit, {});
  CutIntoTasks(plan);
  return {plan, question};
}

CountedStarts CountOnDevice(const FrozenPlan& frozen, TaskRange tasks, double wanted = 100) {
  static const auto runner = MakeCollatzRunner(TestDevice());
  const Plan& plan = frozen.plan;
  const double numbers = static_cast<double>(plan.hi - plan.lo) *
                         static_cast<double>(tasks.size()) /
                         static_cast<double>(plan.geometry.TaskCount());
  v1::Lease lease;
  lease.set_first_task(tasks.first);
  lease.set_end_task(tasks.end);
  *lease.mutable_collatz()->mutable_plan() = frozen.message;
  const uint32_t steps =
      plan.lists_witnesses ? ChooseWitnessSteps(frozen, numbers, wanted) : frozen.rules->LastStep();
  lease.set_halvings(HalvingsAt(frozen, steps));
  lease.mutable_collatz()->set_witness_steps(steps - lease.halvings());
  Collector collector;
  Must(runner->Run(lease, collector));
  return {tasks, steps, collector.total().count(),
          static_cast<uint64_t>(collector.total().collatz().witnesses_size())};
}

TaskRange AllTasks(const FrozenPlan& frozen) {
  return {0, static_cast<int64_t>(frozen.plan.geometry.TaskCount())};
}

// Half are at or just below a power of two, or a fraction of one, whose bits are far from random.
Uint128 RandomStart(std::mt19937_64& random, Uint128 width) {
  const Uint128 power = Uint128{1} << (28 + random() % 68);
  const Uint128 bits = Uint128{random()} << 64 | random();
  const std::array<Uint128, 6> starts = {power,
                                         power - std::min(width, power / 2),
                                         power / (3 + 2 * (random() % 30)),
                                         power + bits % (power / 2),
                                         power - bits % (power / 2),
                                         power + bits % (power / 4)};
  return starts[random() % starts.size()];
}

TEST(PlausibilityTest, NoHonestCountIsImpossibleOrFallsFarShort) {
  const auto [first, end] = ChosenSeeds(120);
  double worst = 0;
  for (uint64_t seed = first; seed < end; ++seed) {
    std::mt19937_64 random(seed);
    const bool exhaustive = seed % 8 == 0;
    const Uint128 width = (Uint128{1} << (10 + random() % (exhaustive ? 13 : 18))) + random() % 999;
    const Uint128 lo = RandomStart(random, width);
    const FrozenPlan frozen =
        BlockAt(lo, lo + width, exhaustive ? Engine::kExhaustive : Engine::kBounded,
                seed % 3 == 0 ? std::optional<uint32_t>(2000 + random() % 500) : std::nullopt);
    TaskRange tasks = AllTasks(frozen);
    if (random() % 2 == 0) tasks.first = static_cast<int64_t>(random() % tasks.end);
    const CountedStarts counted = CountOnDevice(frozen, tasks, random() % 2 == 0 ? 100 : 3000);
    EXPECT_EQ(FindImpossibleCount(frozen, counted), std::nullopt) << "seed " << seed;
    const auto [expected, seen, doubtful] = WeighCount(frozen, counted);
    if (expected > 0)
      worst = std::max(worst, (expected - seen) / std::sqrt(std::max(expected, 9.0)));
  }
  std::cout << "the lowest count is " << worst << " standard deviations short\n";
  EXPECT_LT(worst, 5);
}

// With few rows, positions are at their least even.
TEST(PlausibilityTest, NoHonestCountOfASliceIsImpossibleOrFallsFarShort) {
  const auto [first, end] = ChosenSeeds(60);
  CountEvidence total;
  for (uint64_t seed = first; seed < end; ++seed) {
    std::mt19937_64 random(seed);
    const Uint128 lo =
        RandomStart(random, Uint128{1} << 33) % (Uint128{1} << 66) + (Uint128{1} << 42);
    const FrozenPlan whole = BlockAt(lo, lo + (Uint128{1} << (33 + seed % 4)), Engine::kBounded);
    if (!whole.plan.geometry.IsSliced()) continue;
    Plan plan = whole.plan;
    plan.geometry.task_size = plan.geometry.k - 8 - random() % 8;
    const FrozenPlan frozen(plan, whole.question);
    const auto task = static_cast<int64_t>(random() % plan.geometry.TaskCount());
    const CountedStarts counted =
        CountOnDevice(frozen, {task, task + 1}, seed % 2 == 0 ? 100 : 3000);
    EXPECT_EQ(FindImpossibleCount(frozen, counted), std::nullopt) << "seed " << seed;
    const auto [expected, seen, doubtful] = WeighCount(frozen, counted);
    EXPECT_LT(expected - seen, 5 * std::sqrt(std::max(expected, 9.0))) << "seed " << seed;
    total.expected += expected;
    total.seen += seen;
  }
  EXPECT_GT(total.expected, 0);
  EXPECT_FALSE(IsImpossibleTotal(total));
}

TEST(PlausibilityTest, AnEmptyLeaseIsImpossibleWhereverPathsAreDistinct) {
  for (const int bits : {22, 25, 30, 40, 53, 64, 67, 70, 72}) {
    const FrozenPlan frozen = BlockAt(Uint128{1} << bits, Uint128{2} << bits, Engine::kBounded);
    const auto numbers = static_cast<double>(frozen.plan.hi - frozen.plan.lo);
    const CountedStarts nothing{AllTasks(frozen), ChooseWitnessSteps(frozen, numbers, 100), 0};
    EXPECT_NE(FindImpossibleCount(frozen, nothing), std::nullopt) << "2^" << bits;
  }
}

TEST(PlausibilityTest, AnEmptyLeaseIsDoubtfulWhereAllPathsMerge) {
  const Uint128 lo = Uint128{1} << 95;
  const FrozenPlan frozen = BlockAt(lo, lo + (1 << 24), Engine::kBounded);
  const CountedStarts nothing{AllTasks(frozen), ChooseWitnessSteps(frozen, 1 << 24, 100), 0};
  EXPECT_EQ(FindImpossibleCount(frozen, nothing), std::nullopt);
  EXPECT_TRUE(WeighCount(frozen, nothing).doubtful);
}

TEST(PlausibilityTest, ATenthTooFewShowsInTheTotalOfManyLeases) {
  EXPECT_FALSE(IsImpossibleTotal({.expected = 1'000, .seen = 900}));
  EXPECT_TRUE(IsImpossibleTotal({.expected = 30'000, .seen = 27'000}));
  EXPECT_FALSE(IsImpossibleTotal({.expected = 1e9, .seen = 0.96e9}));
}

TEST(PlausibilityTest, AnExhaustiveCountIsExactIfSmallAndGoodToATenthIfNot) {
  const FrozenPlan small = BlockAt(1, 1000, Engine::kExhaustive);
  CountedStarts counted = CountOnDevice(small, AllTasks(small));
  EXPECT_EQ(FindImpossibleCount(small, counted), std::nullopt);
  ++counted.count;
  EXPECT_NE(FindImpossibleCount(small, counted), std::nullopt);

  // Knockel's geometry, with few values of A.
  v1::CollatzJob job;
  v1::TaskSelection& selection = *job.mutable_tasks();
  selection.mutable_geometry()->set_k(40);
  selection.mutable_geometry()->set_task_size(19);
  selection.mutable_geometry()->set_task_size_kernel2(40);
  selection.set_k2(12);
  selection.set_delta_n(64);
  selection.set_steps_max(2000);
  selection.set_first_block("5");
  selection.set_last_block("5");
  const FrozenPlan large(PlanTask(selection, 5), Must(ReadQuestion(job)));
  for (const int64_t task : {0, 77'777, 2'000'000}) {
    const CountedStarts honest = CountOnDevice(large, {task, task + 1});
    EXPECT_EQ(FindImpossibleCount(large, honest), std::nullopt);
    for (const uint64_t count : {uint64_t{0}, honest.count * 9 / 10, honest.count * 11 / 10}) {
      EXPECT_NE(FindImpossibleCount(large, {honest.tasks, 0, count}), std::nullopt) << count;
    }
  }
}

TEST(PlausibilityTest, DenseAndExhaustiveWorkHasASampleThatItCannotLeaveOut) {
  const Uint128 lo = Uint128{3} << 39;
  for (const FrozenPlan& frozen : {BlockAt(lo, lo + (1 << 24), Engine::kExhaustive),
                                   BlockAt(lo, lo + (1 << 24), Engine::kExhaustive, 900),
                                   BlockAt(lo, lo + (1 << 28), Engine::kBounded, 1100)}) {
    CountedStarts counted = CountOnDevice(frozen, AllTasks(frozen));
    EXPECT_GT(HalvingsAt(frozen, counted.witness_steps), 0);
    EXPECT_THAT(counted.witnesses, testing::AllOf(testing::Ge(40), testing::Le(1200)));
    EXPECT_EQ(FindImpossibleCount(frozen, counted), std::nullopt);
    counted.witnesses = 0;
    EXPECT_THAT(FindImpossibleCount(frozen, counted),
                testing::Optional(testing::HasSubstr("0 witnesses")));
  }
}

}  // namespace
}  // namespace hailstone::collatz
