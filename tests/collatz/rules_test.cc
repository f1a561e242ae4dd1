// The scalar rules, plans and layout: everything that needs no device.
#include "common/collatz/rules.h"

#include "common/collatz/codec.h"
#include "common/collatz/layout.h"
#include "common/collatz/published.h"
#include "tests/collatz/oracle.h"
#include "tests/collatz/random_plans.h"
#include "tests/support/status_checks.h"
#include "worker/collatz/self_test.h"

namespace hailstone::collatz {
namespace {

TEST(Delays, MatchTheOracleBeyond128BitsAndKeepTheBudget) {
  EXPECT_EQ(DelaysOf(1, 1), (Delays{0, 0}));
  EXPECT_EQ(DelaysOf(27, 70), (Delays{111, 70}));
  EXPECT_EQ(DelaysOf(27, 69), std::nullopt);
  EXPECT_EQ(DelaysOf(*FromDecimal("274133054632352106267"), 2000), (Delays{1805, 1133}));
  EXPECT_EQ(DelaysOf(kStartLimit - 1, 2000), NaiveDelays(kStartLimit - 1));
}

TEST(PublishedRecords, HaveTheirDelaysAndMissNoSmallRecord) {
  for (const Steps steps : {Steps::kStandard, Steps::kShortcut}) {
    const Staircase records = PublishedRecords(steps);
    Must(ValidateStaircase(records));
    EXPECT_EQ(records.stairs.size(), steps == Steps::kStandard ? 149U : 117U);
    for (const Stair& stair : records.stairs)
      EXPECT_EQ(NaiveDelays(stair.n).In(steps), stair.delay);
    EXPECT_EQ(Below(records, 77'031), NaiveStaircase(77'031, steps));
  }
}

TEST(Rules, MatchTheirDefinition) {
  int alive = 0;
  for (int seed = 0; seed < CaseCount(150); ++seed) {
    RandomPlans random(seed);
    Plan plan = random.Next(Engine::kBounded, 8);
    plan.mod9 = false;
    SCOPED_TRACE(Describe(plan));
    const Rules rules(plan);
    const uint32_t steps =
        std::min(rules.LastStep(), seed % 20 == 0 ? 3000 : random.Between(0, 120));
    const std::vector<uint32_t> need = NaiveNeed(plan, steps);
    std::vector<uint32_t> table = NeedTable(plan);
    table.resize(steps + 1);
    ASSERT_EQ(table, need);
    for (Uint128 n = plan.lo; n < plan.hi; ++n) {
      ASSERT_EQ(rules.IsAlive(n, steps), NaivelyAlive(n, need)) << ToDecimal(n);
      alive += rules.IsAlive(n, steps) ? 1 : 0;
    }
  }
  EXPECT_GT(alive, 1000);
}

// The tightest threshold for each start is its own delay. Small floors bring the staircase into
// play among numbers small enough for many paths to come close to it.
TEST(Rules, LoseNoStartAtItsOwnDelay) {
  for (const Steps steps : {Steps::kStandard, Steps::kShortcut}) {
    const Staircase records = NaiveStaircase(1 << 16, steps);
    RandomPlans random(7);
    for (int i = 0; i < CaseCount(4000); ++i) {
      const Uint128 n = random.Between(3, 1 << random.Between(4, 16));
      Plan plan =
          PlanOver(n, n + 1, {.k = 2, .task_size = 0, .task_size_kernel2 = 20}, Engine::kBounded);
      plan.steps = steps;
      plan.staircase = Below(records, random.OneIn(2) ? n : records.frontier);
      plan.floor = random.Between(3, 200);
      plan.slack_numerator = random.Between(101, 200);
      plan.slack_denominator = 100;
      plan.min_delay = NaiveDelays(n).In(steps);
      ASSERT_TRUE(Rules(plan).IsAlive(n, kMaxRuleSteps)) << Describe(plan);
    }
  }
}

TEST(Rules, KnowTheShareThatIsAlive) {
  constexpr uint32_t kBits = 16;
  const Plan plan = PlanFromPublished(Uint128{1} << 50, kStartLimit, Engine::kBounded);
  const Rules rules(plan);
  double alive = 0;
  for (uint32_t i = 0; i < 9 << kBits; ++i) alive += rules.IsAlive(plan.lo + i, kBits) ? 1 : 0;
  EXPECT_NEAR(rules.AliveShare(kBits) * (9 << kBits), alive, 1e-6);

  const uint32_t steps = rules.WitnessSteps(1e12, 100);
  EXPECT_LE(rules.AliveShare(steps) * 1e12, 100);
  EXPECT_GT(rules.AliveShare(steps - 1) * 1e12, 100);
  EXPECT_EQ(rules.WitnessSteps(1e30, 100), rules.LastStep());
}

// Witnesses in a ledger are checked years later, so these never change within a rule version.
TEST(Rules, OfVersionOneAreFrozen) {
  const Uint128 lo = Uint128{1} << 64;
  const Plan plan = PlanFromPublished(lo, lo + (Uint128{1} << 52), Engine::kBounded);
  const auto prepared = RulesOf(plan);
  const RuleSet& rules = *prepared;
  std::vector<uint32_t> alive;
  for (uint32_t i = 0; i < 1 << 20; ++i) {
    if (rules.IsAlive(lo + (Uint128{0x9e3779b9} << 18) + i, 230)) alive.push_back(i);
  }
  EXPECT_EQ(plan.rule_version, 1U);
  EXPECT_EQ(rules.LastStep(), 1194U);
  EXPECT_THAT(alive, testing::ElementsAre(28923, 233543, 237503, 258047, 631527, 786543));
}

TEST(Layout, CoversAnyRangeWithValidPlans) {
  RandomPlans random(1);
  for (int i = 0; i < 3000; ++i) {
    const Uint128 lo =
        i == 0 ? 1 : (Uint128{random.Between(1, 1 << 16)} << random.Between(0, 79)) + i;
    const Uint128 limit = std::min(kStartLimit, lo + (Uint128{1} << random.Between(0, 96)));
    const Plan plan = LayOutBlock(lo, limit, i % 2 == 0 ? Engine::kBounded : Engine::kExhaustive);
    ASSERT_TRUE(ValidatePlan(plan).ok()) << ValidatePlan(plan) << Describe(plan);
    ASSERT_TRUE(plan.lo == lo && plan.hi <= limit) << Describe(plan);
    ASSERT_TRUE(plan.engine == Engine::kExhaustive || lo / 2 > plan.floor) << Describe(plan);
    ASSERT_LE((plan.hi - plan.lo) / plan.geometry.TaskCount(), Uint128{1} << 33) << Describe(plan);
  }
}

TEST(Layout, ReachesTheBoundedEngineInAFewBlocks) {
  Plan plan = LayOutBlock(1, kStartLimit, Engine::kBounded);
  for (int block = 0; block < 4; ++block)
    plan = LayOutBlock(plan.hi, kStartLimit, Engine::kBounded);
  EXPECT_EQ(plan.engine, Engine::kBounded);
}

TEST(Plans, SurviveTheProtocol) {
  for (int seed = 0; seed < 50; ++seed) {
    const Plan plan =
        RandomPlans(seed).Next(seed % 2 == 0 ? Engine::kBounded : Engine::kExhaustive, 20);
    EXPECT_EQ(Must(FromProto(ToProto(plan))), plan);
  }
}

TEST(Plans, AreRefusedByName) {
  const auto refused = [](const char* words, auto change) {
    Plan plan = PlanFromPublished(Uint128{1} << 40, kStartLimit, Engine::kBounded);
    change(plan);
    EXPECT_THAT(FromProto(ToProto(plan)), FailsWith(absl::StatusCode::kInvalidArgument, words));
  };
  refused("--k must", [](Plan& plan) { plan.geometry.k = kMaxK + 1; });
  refused("--task-size must", [](Plan& plan) { plan.geometry.task_size = plan.geometry.k + 1; });
  refused("--task-size-kernel2", [](Plan& plan) { plan.geometry.task_size_kernel2 = 3; });
  refused("empty", [](Plan& plan) { plan.hi = plan.lo; });
  refused("within its block", [](Plan& plan) { ++plan.hi; });
  refused("floor", [](Plan& plan) { plan.floor = 2; });
  refused("slack", [](Plan& plan) { plan.slack_numerator = plan.slack_denominator; });
  refused("does not rise", [](Plan& plan) { plan.staircase.stairs[5].delay = 1; });
  refused("start at 1", [](Plan& plan) { plan.staircase.stairs.clear(); });
}

TEST(TaskSelections, AreRefusedByName) {
  v1::TaskSelection selection;
  *selection.mutable_geometry() = ToProto(Geometry{36, 20, 47});
  selection.set_k2(16);
  selection.set_first_block("0");
  selection.set_last_block("0");
  selection.set_last_task(65'535);
  Must(ValidateSelection(selection));
  selection.set_last_task(65'536);
  EXPECT_THAT(ValidateSelection(selection),
              FailsWith(absl::StatusCode::kInvalidArgument, "TASK_ID "));
  selection.set_last_block(ToDecimal(Uint128{1} << 46));
  EXPECT_THAT(ValidateSelection(selection), FailsWith(absl::StatusCode::kInvalidArgument, "2^96"));
}

}  // namespace
}  // namespace hailstone::collatz
