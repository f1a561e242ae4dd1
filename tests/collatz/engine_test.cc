// Records are too rare to expose a lost start, so the engines are compared with the oracle over
// random windows, on everything that they report.
#include "common/collatz/layout.h"
#include "common/collatz/published.h"
#include "common/collatz/sample.h"
#include "tests/collatz/random_plans.h"
#include "tests/collatz/recorder.h"
#include "tests/support/test_device.h"
#include "worker/collatz/runner.h"
#include "worker/collatz/self_test.h"

namespace hailstone::collatz {
namespace {

// In up to four leases of random lengths.
Answer RunInPieces(Runner& runner, const Plan& plan, uint32_t witness_steps, RandomPlans& random,
                   uint32_t halvings = 0) {
  Recorder recorder(plan);
  recorder.rests = random.OneIn(4);
  const auto tasks = static_cast<uint32_t>(plan.geometry.TaskCount());
  for (uint32_t first = 0, leases = 1; first < tasks; ++leases) {
    const uint32_t end = leases == 4 ? tasks : random.Between(first + 1, tasks);
    v1::Lease lease = LeaseOf(plan, witness_steps, first, end);
    lease.set_halvings(halvings);
    Must(runner.Run(lease, recorder));
    EXPECT_EQ(recorder.next_task, end);
    first = end;
  }
  return recorder.answer;
}

void CompareWithOracle(Runner& runner, Engine engine, int first_seed, int cases, uint32_t bits) {
  size_t hits = 0;
  for (int seed = first_seed; seed < first_seed + CaseCount(cases); ++seed) {
    RandomPlans random(seed);
    Plan plan = random.Next(engine, bits);
    if (engine == Engine::kExhaustive) plan.lists_witnesses = seed % 2 == 0;
    const uint32_t steps = random.OneIn(3) ? kMaxRuleSteps : random.Between(0, 300);
    const uint32_t halvings = seed % 3 == 0 ? 0 : seed % 7;
    SCOPED_TRACE(testing::Message()
                 << "seed " << seed << ", S " << steps << ", " << Describe(plan));
    Answer expected = NaiveAnswer(plan, steps);
    std::erase_if(expected.witnesses, [&](const std::string& digits) {
      const Uint128 n = *FromDecimal(digits);
      return expected.unresolved.contains(digits)
                 ? halvings > 0
                 : !IsSampled(n, NaiveDelays(n).shortcut, halvings);
    });
    ExpectSameAnswer(RunInPieces(runner, plan, steps, random, halvings), expected);
    if (testing::Test::HasFailure()) return;
    hits += expected.hits.size();
  }
  EXPECT_GT(hits, 0U);
}

// A record search, or a census with any slope and ceiling that one might have.
Plan RealPlan(Engine engine, Uint128 lo, Uint128 limit, RandomPlans& random) {
  if (engine == Engine::kBounded) return PlanFromPublished(lo, limit, engine);
  const uint32_t slope = random.Between(38, 200);
  return RealCensus(lo, limit, slope, random.Between(3, 10));
}

// Long windows of real searches, where every pass has work and few starts come through.
void CompareAliveSets(Runner& runner, Engine engine, int first_seed, int cases) {
  size_t witnesses = 0;
  for (int seed = first_seed; seed < first_seed + CaseCount(cases); ++seed) {
    RandomPlans random(seed);
    const Uint128 lo = (Uint128{random.Between(256, 511)} << random.Between(22, 58)) + seed;
    Plan plan = RealPlan(engine, lo, lo + random.Between(1 << 20, 1 << 21), random);
    plan.records_only = false;
    plan.lists_witnesses = true;
    if (seed % 2 == 0) CutIntoSlices(plan);
    const uint32_t steps = random.Between(30, 260);
    SCOPED_TRACE(testing::Message()
                 << "seed " << seed << ", S " << steps << ", " << Describe(plan));
    const Answer expected = NaiveAnswer(plan, steps, /*alive_only=*/true);
    ExpectSameAnswer(RunInPieces(runner, plan, steps, random), expected);
    if (testing::Test::HasFailure()) return;
    witnesses += expected.witnesses.size();
  }
  EXPECT_GT(witnesses, 100U);
}

TEST(Engines, ExhaustiveAgreesWithTheOracle) {
  CompareWithOracle(TestRunner(), Engine::kExhaustive, 1'000'000, 150, 13);
}

TEST(Engines, BoundedAgreesWithTheOracle) {
  CompareWithOracle(TestRunner(), Engine::kBounded, 2'000'000, 300, 14);
}

TEST(Engines, CensusAgreesWithTheOracle) {
  CompareWithOracle(TestRunner(), Engine::kCensus, 6'000'000, 300, 14);
}

TEST(Engines, KernelsKeepExactlyTheStartsThatTheRulesDo) {
  CompareAliveSets(TestRunner(), Engine::kBounded, 3'000'000, 30);
  CompareAliveSets(TestRunner(), Engine::kCensus, 7'000'000, 30);
}

// A run of residues of a real block, with a large k, as stored plans have them.
void CompareRealBlocks(Runner& runner, Engine engine, int cases) {
  for (int seed = 0; seed < CaseCount(cases); ++seed) {
    RandomPlans random(seed);
    const int bits = 41 + seed * 17 % 55;
    Plan plan =
        RealPlan(engine, Uint128{random.Between(256, 511)} << (bits - 8), kStartLimit, random);
    plan.geometry.column_steps.clear();
    plan.geometry.task_size = 7;
    plan.lists_witnesses = true;
    const uint32_t k = plan.geometry.k;
    const uint32_t steps = k + (bits > 70 && engine == Engine::kBounded ? 300 : 140);
    const auto rules = RulesOf(plan);
    Uint128 alive = plan.lo;
    while (!rules->IsAlive(alive, k + 40)) alive += random.Between(1, 1 << 30);
    const uint64_t task = plan.geometry.TaskOf(alive);

    std::set<std::string> expected;
    for (Uint128 b = Uint128{task} << 7; b < Uint128{task + 1} << 7; ++b) {
      for (Uint128 n = (plan.lo >> k << k) + b; n < plan.hi; n += Uint128{1} << k) {
        if (n >= plan.lo && rules->IsAlive(n, steps)) expected.insert(ToDecimal(n));
      }
    }
    Recorder recorder(plan);
    recorder.next_task = task;
    Must(runner.Run(LeaseOf(plan, steps, task, task + 1), recorder));
    EXPECT_THAT(recorder.answer.witnesses, testing::ContainerEq(expected)) << Describe(plan);
    EXPECT_FALSE(expected.empty()) << Describe(plan);
  }
}

TEST(Engines, KernelsKeepTheAliveStartsOfRealBlocks) {
  CompareRealBlocks(TestRunner(), Engine::kBounded, 4);
  CompareRealBlocks(TestRunner(), Engine::kCensus, 4);
}

// With little memory, a task is wider than a batch.
TEST(Engines, LittleMemoryChangesNoAnswer) {
  const Uint128 lo = Uint128{1} << 50;
  Plan plan = PlanOver(lo, lo + (1 << 22), {.k = 22, .task_size = 21, .task_size_kernel2 = 30},
                       Engine::kBounded);
  plan.staircase = Below(PublishedRecords(plan.steps), plan.lo);
  plan.min_delay = plan.staircase.stairs.back().delay + 1;
  const auto device = OpenTestDevice({.max_memory_bytes = 4 << 20});
  const std::unique_ptr<Runner> runner = MakeCollatzRunner(*device);
  const Answer expected = NaiveAnswer(plan, 120, /*alive_only=*/true);
  ExpectSameAnswer(RunBlock(*runner, plan, 120), expected);
  CutIntoSlices(plan);
  ExpectSameAnswer(RunBlock(*runner, plan, 120), expected);
}

TEST(Engines, TasksAreShorterWhereTheRulesPruneLess) {
  const auto numbers_per_task = [](int bits) {
    const Plan plan = PlanFromPublished(Uint128{1} << bits, kStartLimit, Engine::kBounded);
    return (plan.hi - plan.lo) / plan.geometry.TaskCount();
  };
  EXPECT_LT(numbers_per_task(80) * 32, numbers_per_task(64));
}

TEST(Engines, TuningChangesNoAnswer) {
  const opencl::DeviceInfo& device = TestDevice().info();
  for (const char* text :
       {"group_size=64,jump_steps=13,first_sift=4,second_sift=7,follow_jumps=7",
        "group_size=8,jump_steps=8,first_sift=1,second_sift=2,follow_jumps=1,window_jumps=16,"
        "batch_ms=1"}) {
    SCOPED_TRACE(text);
    const Tuning tuning = Must(ParseTuning(text, DefaultTuning(device)));
    const std::unique_ptr<Runner> runner = MakeCollatzRunner(TestDevice(), {.tuning = tuning});
    for (const Engine engine : {Engine::kBounded, Engine::kCensus}) {
      CompareWithOracle(*runner, engine, 4'000'000, 50, 14);
      CompareAliveSets(*runner, engine, 5'000'000, 8);
      CompareRealBlocks(*runner, engine, 1);
    }
  }
}

// Each holder is sought with the tightest threshold, in the task and geometry of a real search.
TEST(Engines, BoundedFindsEveryPublishedRecord) {
  for (const Steps steps : {Steps::kStandard, Steps::kShortcut}) {
    const Staircase records = PublishedRecords(steps);
    for (const Stair& record : records.stairs) {
      Plan plan = LayOutBlock(record.n - record.n / 1024, record.n + 1, Engine::kBounded);
      if (plan.hi <= record.n) plan = LayOutBlock(plan.hi, record.n + 1, Engine::kBounded);
      plan.geometry.task_size = std::min(plan.geometry.task_size, 4U);
      plan.steps = steps;
      plan.staircase = Below(records, plan.lo);
      plan.min_delay = record.delay;
      plan.mod9 = true;
      const uint64_t task = plan.geometry.TaskOf(record.n);
      Recorder recorder(plan);
      recorder.next_task = task;
      if (plan.hi - plan.lo > 1U << 30) plan.lo = plan.hi - (1U << 30);
      Must(TestRunner().Run(LeaseOf(plan, kMaxRuleSteps, task, task + 1), recorder));
      EXPECT_TRUE(recorder.answer.hits.contains(ToDecimal(record.n))) << Describe(plan);
    }
  }
}

// The comparisons above can fail: a bound that is too strict by one odd step does not pass them.
class RaisedNeed : public testing::Test {
 protected:
  Answer RunWith(const Plan& plan, uint32_t steps, std::vector<uint32_t> need) {
    Recorder recorder(plan);
    searcher_.Run(Order(plan, steps, {std::move(need)}), 0, plan.geometry.TaskCount(), recorder);
    return recorder.answer;
  }

  Searcher searcher_{TestDevice(), DefaultTuning(TestDevice().info())};
};

TEST_F(RaisedNeed, LosesAliveStartsAtAnySingleStep) {
  constexpr uint32_t kSteps = 150;
  const Uint128 lo = Uint128{1} << 50;
  Plan plan = PlanFromPublished(lo, lo + (1 << 24), Engine::kBounded);
  plan.lists_witnesses = true;
  const Answer expected = NaiveAnswer(plan, kSteps, /*alive_only=*/true);
  ASSERT_EQ(RunWith(plan, kSteps, NeedTable(plan)).witnesses, expected.witnesses);
  // In the rows, the columns, the two sifts and the follow.
  for (const uint32_t step : {5, 10, 15, 50, 100, 149}) {
    std::vector<uint32_t> need = NeedTable(plan);
    need[step] = *std::max_element(need.begin(), need.begin() + step + 1) + 1;
    EXPECT_LT(RunWith(plan, kSteps, need).witnesses.size(), expected.witnesses.size()) << step;
  }
}

TEST_F(RaisedNeed, LosesRecords) {
  // The first is twice the record before it; the second passes through the one before it.
  for (const char* record : {"9780657630", "17828259369"}) {
    const Uint128 n = *FromDecimal(record);
    const Plan plan = PlanFromPublished(n - 1000, n + 1000, Engine::kBounded);
    std::vector<uint32_t> need = NeedTable(plan);
    EXPECT_TRUE(RunWith(plan, kMaxRuleSteps, need).hits.contains(record));
    for (size_t s = 1; s < need.size(); ++s) ++need[s];
    EXPECT_FALSE(RunWith(plan, kMaxRuleSteps, need).hits.contains(record));
  }
}

}  // namespace
}  // namespace hailstone::collatz
