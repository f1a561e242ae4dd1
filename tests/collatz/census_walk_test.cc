// Records are too rare to expose a lost start, so a census is compared with brute force on its
// whole set of long runners.
#include <algorithm>
#include <set>

#include "common/census/curve_choice.h"
#include "common/census/tree.h"
#include "common/census/walk_sizes.h"
#include "common/collatz/codec.h"
#include "common/collatz/published.h"
#include "tests/collatz/random_plans.h"
#include "tests/collatz/recorder.h"
#include "tests/support/status_checks.h"
#include "tests/support/test_device.h"
#include "worker/collatz/collector.h"
#include "worker/collatz/walker.h"

namespace hailstone::collatz {
namespace {

constexpr uint32_t kMostEndBits = 18;

using Runners = std::set<Uint128>;

// A start within a few ticks of the curve may count either way.
bool IsAbove(const Curve& curve, const Stair& start) {
  return start.delay * kTicksPerBit > curve.HeightAbove(LogAbove(start.n));
}

Stair WithDelay(Uint128 n, Steps steps) {
  static const std::vector<Delays> kSmall = [] {
    std::vector<Delays> delays(size_t{1} << kMostEndBits);
    for (size_t start = 1; start < delays.size(); ++start) delays[start] = NaiveDelays(start);
    return delays;
  }();
  return {n, (n < kSmall.size() ? kSmall[static_cast<size_t>(n)] : NaiveDelays(n)).In(steps)};
}

Runners ByBruteForce(const Census& census) {
  Runners runners;
  for (Uint128 n = 1; n < census.reach; ++n) {
    if (IsAbove(census.curve, WithDelay(n, census.steps))) runners.insert(n);
  }
  return runners;
}

// From the given roots and the starts below the floor. It is cut short and split at random.
Runners ByWalk(const Census& census, const std::vector<Stair>& roots, RandomPlans& random) {
  const Band band(census);
  std::set<Branch> bases = BasesOf(band, roots);
  bases.merge(SmallStarts(band).bases);
  Runners runners;
  for (std::vector<std::vector<Branch>> pieces = {{bases.begin(), bases.end()}}; !pieces.empty();) {
    std::vector<Branch> piece = std::move(pieces.back());
    pieces.pop_back();
    WalkBackward(
        band, piece, [&](uint64_t /*forks*/) { return random.OneIn(2); },
        [&](const Stair& runner) {
          ASSERT_EQ(runner, WithDelay(runner.n, census.steps));
          if (runner.n < census.reach && IsAbove(census.curve, runner)) runners.insert(runner.n);
        });
    if (piece.empty()) continue;
    const auto cut = piece.begin() + random.Between(0, piece.size());
    pieces.emplace_back(piece.begin(), cut);
    pieces.emplace_back(cut, piece.end());
  }
  return runners;
}

// Some tasks, which must come to just what the host makes of them.
WalkFindings WalkOnDevice(Walker& walker, const WalkBlock& block, const WalkTasks& tasks) {
  Collector collector;
  walker.Run(block, tasks, collector);
  const v1::Progress& total = collector.total();
  const auto same = [](const auto& reported, const std::vector<Uint128>& expected) {
    std::multiset<Uint128> values;
    for (const std::string& digits : reported) values.insert(*FromDecimal(digits));
    return values == std::multiset(expected.begin(), expected.end());
  };
  WalkFindings expected = block.WalkOnHost(tasks);
  EXPECT_EQ(total.count(), expected.sum.count);
  EXPECT_EQ(total.checksum(), uint64_t{expected.sum.checksum} << 32);
  EXPECT_TRUE(same(total.collatz().long_runners(), expected.long_runners));
  EXPECT_TRUE(same(total.collatz().offshoots(), expected.offshoots));
  // Each batch has a sample of its own, which holds that of the whole.
  std::vector<std::string> witnesses(total.collatz().witnesses().begin(),
                                     total.collatz().witnesses().end());
  std::erase_if(witnesses, [&](const std::string& digits) {
    const Stair fork = WithDelay(*FromDecimal(digits), block.plan.census.steps);
    return !IsSampled(fork.n, fork.delay, tasks.Halvings(total.count()));
  });
  EXPECT_TRUE(same(witnesses, expected.witnesses));
  return expected;
}

Walker& TestWalker(bool cramped) {
  const Tuning tuning = DefaultTuning(TestDevice().info());
  static Walker usual(TestDevice(), tuning);
  static Walker small(TestDevice(), tuning, Walker::Buffers::kCramped);
  return cramped ? small : usual;
}

enum class Dropped { kNothing, kATwig, kAnOffshoot };

// In blocks of a random grain, each as two leases.
Runners ByDevice(const Census& census, const std::vector<Stair>& roots, RandomPlans& random,
                 Dropped dropped = Dropped::kNothing) {
  const Band band(census);
  const WalkSizes sizes(band);
  const std::set<Branch> bases = KnownBases(band, roots);
  WalkPlan plan{census, {bases.begin(), bases.end()}, SoughtBounds(band, {}, {})};
  Runners runners;
  const Found note = [&](const Stair& start) {
    if (IsAbove(census.curve, start)) runners.insert(start.n);
  };
  Walker& walker = TestWalker(random.OneIn(3));
  for (const double grain = 1 << random.Between(6, 12); !plan.branches.empty();) {
    WalkCut cut = CutWalk(plan, sizes, grain, note);
    WalkBlock block = WalkBlock::Of(Must(FromProto(ToProto(cut.block.value().plan)))).value();
    if (dropped == Dropped::kATwig && block.twigs.size() > 1) {
      block.twigs.erase(std::ranges::max_element(
          block.twigs, {}, [&](const Branch& twig) { return sizes.ForksBefore(twig); }));
    }
    plan.branches = cut.rest;
    const uint64_t middle = random.Between(1, block.TaskCount());
    for (const auto& [first, end] :
         {std::pair<uint64_t, uint64_t>(0, middle), {middle, block.TaskCount()}}) {
      const WalkFindings found = WalkOnDevice(walker, block, {first, end, /*least_halvings=*/6});
      for (const Uint128 n : found.long_runners) note(WithDelay(n, census.steps));
      for (const Uint128 n : found.offshoots) {
        if (dropped != Dropped::kAnOffshoot)
          plan.branches.push_back({n, WithDelay(n, census.steps).delay});
      }
    }
  }
  return runners;
}

// Its curve has level, steep and concave stretches, and keeps near the longer delays.
Census RandomCensus(RandomPlans& random) {
  Census census{.steps = random.OneIn(2) ? Steps::kStandard : Steps::kShortcut,
                .curve = {},
                .ceiling_height = random.Between(1, 3),
                .reach = random.Between(1 << 13, 1 << random.Between(14, kMostEndBits))};
  const uint32_t scale = census.steps == Steps::kStandard ? 10 : 6;
  const uint32_t floor_bits = random.Between(3, 11);
  Knot knot{floor_bits * kTicksPerBit, random.Between(8, scale * floor_bits)};
  for (census.curve.knots = {knot}; knot.ticks < LogAbove(census.reach);) {
    const uint32_t run = random.Between(1000, 3 * kTicksPerBit);
    const uint32_t slope = random.OneIn(6) ? 0 : random.Between(scale / 2, 4 * scale);
    knot = {knot.ticks + run,
            knot.delay + static_cast<uint32_t>(int64_t{slope} * run / kTicksPerBit)};
    census.curve.knots.push_back(knot);
  }
  return census;
}

// Blocks of random lengths, some with a lower ceiling than the band's.
std::vector<Plan> RandomBlocks(const Census& census, RandomPlans& random) {
  std::vector<Plan> plans;
  for (Uint128 lo = census.curve.Floor(); lo < census.reach; lo = plans.back().hi) {
    const uint32_t k = random.Between(2, 12);
    Plan plan = PlanOver(lo, std::min(census.reach, lo + 1 + lo * random.Between(1, 24) / 8),
                         {.k = k, .task_size = random.Between(0, k), .task_size_kernel2 = k + 20},
                         Engine::kCensus);
    plan.rule_version = kRuleVersion2.number;
    plan.steps = census.steps;
    plan.curve = census.curve.Through(plan.hi);
    plan.ceiling_height =
        random.OneIn(4) ? random.Between(1, census.ceiling_height) : census.ceiling_height;
    plan.min_delay = census.curve.LeastLongDelay(lo);
    plan.mod9 = !random.OneIn(4);
    plan.staircase = Below(PublishedRecords(census.steps), lo);
    plan.floor = 8;
    plan.slack_numerator = 4;
    plan.slack_denominator = 1;
    Must(ValidatePlan(plan));
    plans.push_back(std::move(plan));
  }
  return plans;
}

struct CensusCase {
  explicit CensusCase(int seed)
      : random(seed),
        census(RandomCensus(random)),
        plans(RandomBlocks(census, random)),
        runners(ByBruteForce(census)) {}

  // By the scalar rules, with their tables passed through `alter`.
  std::vector<Stair> Roots(const std::function<void(RuleTables&)>& alter = nullptr) const {
    std::vector<Stair> roots;
    for (const Plan& plan : plans) {
      RuleTables tables = CensusTablesOf(plan);
      if (alter) alter(tables);
      const CensusRules rules(tables, plan.mod9);
      for (Uint128 n = plan.lo; n < plan.hi; ++n) {
        const Stair start = WithDelay(n, census.steps);
        if (start.delay >= plan.min_delay && rules.IsAlive(n, rules.LastStep())) {
          roots.push_back(start);
        }
      }
    }
    return roots;
  }

  RandomPlans random;
  Census census;
  std::vector<Plan> plans;
  Runners runners;
};

TEST(CensusWalk, ReachesEveryLongRunnerFromTheRoots) {
  size_t runners = 0;
  size_t roots = 0;
  for (int seed = 0; seed < CaseCount(120); ++seed) {
    CensusCase trial(seed);
    const std::vector<Stair> found = trial.Roots();
    ASSERT_TRUE(ByWalk(trial.census, found, trial.random) == trial.runners)
        << "seed " << seed << ", " << ToProto(trial.census.curve).ShortDebugString();
    runners += trial.runners.size();
    roots +=
        std::ranges::count_if(found, [&](auto& root) { return trial.runners.contains(root.n); });
  }
  // So it is the walk that finds most of them.
  EXPECT_GT(runners, 5 * roots);
  EXPECT_GT(roots, 1000U);
}

TEST(CensusWalk, ReachesEveryLongRunnerFromWhatTheKernelsReport) {
  for (int seed = 1'000'000; seed < 1'000'000 + CaseCount(12); ++seed) {
    CensusCase trial(seed);
    std::vector<Stair> roots;
    for (const Plan& plan : trial.plans) {
      for (const auto& hit : RunBlock(TestRunner(), plan, kMaxRuleSteps).hits) {
        roots.push_back(WithDelay(*FromDecimal(hit.first), plan.steps));
      }
    }
    ASSERT_TRUE(ByWalk(trial.census, roots, trial.random) == trial.runners) << "seed " << seed;
  }
}

TEST(CensusWalk, OnADeviceReachesEveryLongRunner) {
  for (int seed = 2'000'000; seed < 2'000'000 + CaseCount(16); ++seed) {
    CensusCase trial(seed);
    ASSERT_TRUE(ByDevice(trial.census, trial.Roots(), trial.random) == trial.runners) << seed;
  }
}

TEST(CensusWalk, OnADeviceLosesLongRunnersIfASubtreeIsDropped) {
  for (const Dropped dropped : {Dropped::kATwig, Dropped::kAnOffshoot}) {
    bool loses = false;
    for (int seed = 0; seed < 30 && !loses; ++seed) {
      CensusCase trial(seed);
      loses = ByDevice(trial.census, trial.Roots(), trial.random, dropped) != trial.runners;
    }
    EXPECT_TRUE(loses);
  }
}

TEST(SmallRuns, OfTheWalkAgreeWithTheHost) {
  const Band band({Steps::kStandard, {{{4 * kTicksPerBit, 60}, {7 * kTicksPerBit, 118}}}, 1, 100});
  const std::set<Branch> bases = KnownBases(band, {{Stair{27, 111}}});
  const WalkBlock block =
      WalkBlock::Of({band.census(), {bases.begin(), bases.end()}, SoughtBounds(band, {}, {})})
          .value();
  Walker walker(TestDevice(), {.group_size = 8}, Walker::Buffers::kCramped);
  EXPECT_GT(WalkOnDevice(walker, block, {0, block.TaskCount(), /*least_halvings=*/6}).sum.count,
            20U);
}

// The comparison with the host's walk can fail too. Each of these gives in how many of 30 cases it
// does.
int CasesThatLose(const std::function<Runners(CensusCase&)>& census) {
  int losing = 0;
  for (int seed = 0; seed < 30; ++seed) {
    CensusCase trial(seed);
    losing += census(trial) != trial.runners ? 1 : 0;
  }
  return losing;
}

TEST(CensusWalk, LosesLongRunnersIfARootIsDropped) {
  EXPECT_GT(CasesThatLose([](CensusCase& trial) {
              // Most roots share their bases with others.
              std::vector<Stair> roots = trial.Roots();
              const Band band(trial.census);
              std::set<Branch> known = SmallStarts(band).bases;
              auto last_new = roots.end();
              for (auto root = roots.begin(); root != roots.end(); ++root) {
                const size_t before = known.size();
                known.merge(BasesOf(band, {root, 1}));
                if (known.size() > before) last_new = root;
              }
              if (last_new != roots.end()) roots.erase(last_new);
              return ByWalk(trial.census, roots, trial.random);
            }),
            3);
}

TEST(CensusWalk, LosesLongRunnersIfTheBandIsNarrowed) {
  EXPECT_GT(CasesThatLose([](CensusCase& trial) {
              Census narrowed = trial.census;
              --narrowed.ceiling_height;
              return ByWalk(narrowed, trial.Roots(), trial.random);
            }),
            3);
}

TEST(CensusWalk, LosesLongRunnersIfTheCeilingIsIgnored) {
  EXPECT_GT(CasesThatLose([](CensusCase& trial) {
              const auto no_ceiling = [](RuleTables& tables) {
                std::ranges::fill(tables.ceiling, kMaxRuleSteps);
              };
              return ByWalk(trial.census, trial.Roots(no_ceiling), trial.random);
            }),
            3);
}

// Every step back, with no table to cut it short.
void WalkNaively(const Band& band, const Stair& at, uint32_t gap, Runners& runners) {
  gap = band.Holds(at) ? 0 : gap + 1;
  if (gap == kFlyerSteps) return;
  if (IsAbove(band.census().curve, at) && at.n < band.census().reach) runners.insert(at.n);
  WalkNaively(band, {2 * at.n, at.delay + 1}, gap, runners);
  if (at.n % 3 == 2) {
    WalkNaively(band, {(2 * at.n - 1) / 3, at.delay + band.odd_step_delay()}, gap, runners);
  }
}

TEST(CensusWalk, PrunesNothingOfTheTreeAtAnySize) {
  size_t runners = 0;
  for (int seed = 0; seed < CaseCount(300); ++seed) {
    RandomPlans random(seed);
    const Steps steps = random.OneIn(2) ? Steps::kStandard : Steps::kShortcut;
    const uint32_t bits = random.Between(30, 94);
    const Stair base =
        WithDelay((Uint128{random.Between(1 << 29, 1 << 30)} << (bits - 30)) + seed, steps);
    const uint32_t delay = base.delay - random.Between(0, 10);
    const Curve curve{{{20 * kTicksPerBit, 8},
                       {(bits - 3) * kTicksPerBit, delay - 1},
                       {(bits + 2) * kTicksPerBit, delay + random.Between(0, 60)}}};
    const Census census{steps, curve, random.Between(1, 4), Uint128{2} << bits};
    const Band band(census);
    if (!band.Holds(base)) continue;
    Runners expected;
    WalkNaively(band, base, 0, expected);
    Runners found;
    std::vector<Branch> branches = {{base.n, base.delay}};
    WalkBackward(
        band, branches, [](uint64_t /*forks*/) { return true; },
        [&](const Stair& runner) { found.insert(runner.n); });
    EXPECT_TRUE(std::ranges::includes(found, expected)) << "seed " << seed;
    runners += expected.size();
    // The largest of these are too wide for a device, and come back as offshoots.
    const int shift = seed % 3 * 9;
    if (seed % 5 != 0) continue;
    const Stair wide = WithDelay(base.n << shift, steps);
    const Band widened({steps, curve, census.ceiling_height + 4 * (seed % 3), census.reach});
    const WalkBlock block =
        WalkBlock::Of({widened.census(), {{wide.n, wide.delay}}, SoughtBounds(widened, {}, {})})
            .value();
    WalkOnDevice(TestWalker(/*cramped=*/false), block,
                 {0, block.TaskCount(), /*least_halvings=*/6});
  }
  EXPECT_GT(runners, 1000U);
}

TEST(CensusWalk, TracesAPathThatOutgrows128Bits) {
  const Stair root = WithDelay(*FromDecimal("274133054632352106267"), Steps::kStandard);
  const Band band({Steps::kStandard,
                   {{{20 * kTicksPerBit, 100}, {70 * kTicksPerBit, 1000}}},
                   1,
                   Uint128{1} << 69});
  const std::set<Branch> bases = BasesOf(band, {&root, 1});
  EXPECT_GE(bases.size(), 2U);
  for (const Branch& base : bases) EXPECT_EQ(base.delay, NaiveDelays(base.value).standard);
}

WalkBlock BlockOfWalk(Uint128 reach, Steps steps, double grain) {
  const Band band(
      ChooseCensus({.steps = steps, .curve = {}, .reach = reach}, true, {.ceiling_height = 5}));
  const std::set<Branch> bases = KnownBases(band, {});
  const WalkPlan plan{band.census(), {bases.begin(), bases.end()}, SoughtBounds(band, {}, {})};
  return CutWalk(plan, WalkSizes(band), grain, [](const Stair&) {}).block.value();
}

TEST(WalkChecks, APathShowsJustTheTasksThatOweAFinding) {
  for (const Steps steps : {Steps::kStandard, Steps::kShortcut}) {
    const WalkBlock block = BlockOfWalk(1 << 23, steps, 2000);
    const uint64_t middle = block.TaskCount() / 2;
    const std::array<WalkTasks, 2> halves = {{{0, middle, 0}, {middle, block.TaskCount(), 0}}};
    for (const auto kind :
         {&WalkFindings::long_runners, &WalkFindings::offshoots, &WalkFindings::witnesses}) {
      size_t tried = 0;
      for (const int half : {0, 1}) {
        const WalkFindings whole = block.WalkOnHost(halves[half]);
        for (const Uint128 n :
             std::span(whole.*kind).first(std::min<size_t>((whole.*kind).size(), 200))) {
          EXPECT_THAT(block.WalkToward(halves[half], n).*kind, testing::Contains(n));
          EXPECT_THAT(block.WalkToward(halves[1 - half], n).*kind,
                      testing::Not(testing::Contains(n)));
          ++tried;
        }
      }
      EXPECT_GT(tried, 0U);
    }
  }
}

TEST(WalkChecks, ABranchBeforeAnotherMakesNoTaskTwice) {
  const WalkBlock block = BlockOfWalk(1 << 23, Steps::kStandard, kLeastWalkGrain);
  WalkPlan nested = block.plan;
  nested.branches.push_back(block.twigs.at(7));
  EXPECT_EQ(WalkBlock::Of(nested).value().twigs, block.twigs);
}

TEST(WalkChecks, TasksOfAnySizeHaveFiftyToAHundredWitnesses) {
  const WalkBlock block = BlockOfWalk(1 << 28, Steps::kStandard, kLeastWalkGrain);
  for (const uint64_t tasks :
       {block.TaskCount() / 64, block.TaskCount() / 8, block.TaskCount() - 1}) {
    const WalkFindings found =
        WalkOnDevice(TestWalker(/*cramped=*/false), block, {1, 1 + tasks, 0});
    EXPECT_NEAR(static_cast<double>(found.witnesses.size()), 80, 50) << found.sum.count;
  }
}

}  // namespace
}  // namespace hailstone::collatz
