// The exhaustive engine counts every start that its sieves keep, so a sample of the residues gives
// its count to a few percent, and the count gives its witnesses. The bounded engine counts the
// starts that are alive at a step. Each parity being as likely, the rules give their mean; but
// merged paths live and die together, so only the number of distinct paths follows Poisson's law,
// and that is the floor used here.
#include "server/collatz/plausibility.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "absl/strings/str_format.h"
#include "common/collatz/rules.h"
#include "common/collatz/sieves.h"
#include "server/collatz/witnesses.h"

namespace hailstone::collatz {
namespace {

// So few numbers may all be of one unusual form, such as 2^80 + B, whose parities are not random.
// They are few enough to go through.
constexpr Uint128 kMostNarrowNumbers = 1 << 22;
// A chance of e^-26 is 5·10^-12.
constexpr double kImpossibleSurprise = 26;
constexpr double kDoubtfulSurprise = 5;
// How far the model of the paths may be too high, for one lease and over many.
constexpr double kModelMargin = 0.8;
constexpr double kTotalMargin = 0.95;
// Relative variances that do not shrink with the count: the model's own, and that between places,
// some of which keep far more starts alive than others.
constexpr double kModelVariance = 1.0 / 2000;
constexpr double kPlaceVariance = 64;

constexpr uint64_t kResiduesPerRun = 64;
// A count that is close to a quick estimate needs no better one.
constexpr uint64_t kQuickRuns = 128;
constexpr uint64_t kThoroughRuns = 2048;

struct Residues {
  uint64_t first = 0;
  uint64_t count = 0;
};

// Those of the tasks' starts. A slice's may have any.
Residues ResiduesOf(const Plan& plan, TaskRange tasks) {
  if (plan.geometry.IsSliced()) return {0, uint64_t{1} << plan.geometry.k};
  return {static_cast<uint64_t>(tasks.first) << plan.geometry.task_size,
          static_cast<uint64_t>(tasks.size()) << plan.geometry.task_size};
}

// The starts below `limit` that have these residues.
Uint128 StartsBelow(Uint128 limit, uint32_t k, Residues residues) {
  const auto rest = static_cast<uint64_t>(limit - (limit >> k << k));
  return (limit >> k) * residues.count +
         std::clamp(rest, residues.first, residues.first + residues.count) - residues.first;
}

Uint128 StartsOf(const Plan& plan, Residues residues) {
  return StartsBelow(plan.hi, plan.geometry.k, residues) -
         StartsBelow(plan.lo, plan.geometry.k, residues);
}

// Exactly for runs of residues, and on average for slices.
double NumbersOf(const Plan& plan, TaskRange tasks) {
  const auto starts = static_cast<double>(StartsOf(plan, ResiduesOf(plan, tasks)));
  if (!plan.geometry.IsSliced()) return starts;
  return starts * static_cast<double>(tasks.size()) /
         static_cast<double>(plan.geometry.TaskCount());
}

// The residues' start number `index`, counting from the lowest.
Uint128 StartAt(const Plan& plan, Residues residues, Uint128 index) {
  index += StartsBelow(plan.lo, plan.geometry.k, residues);
  return (index / residues.count << plan.geometry.k) + residues.first + index % residues.count;
}

// How many starts of one residue the exhaustive engine tests.
uint64_t TestedStarts(const Plan& plan, uint64_t residue, bool kept) {
  const uint32_t k = plan.geometry.k;
  auto starts = static_cast<uint64_t>(StartsOf(plan, {residue, 1}));
  if (starts == 0) return 0;
  Uint128 n = StartAt(plan, {residue, 1}, 0);
  uint64_t tested = 0;
  if (n >> k == 0) {
    ++tested;
    --starts;
    n += Uint128{1} << k;
  }
  if (!kept) return tested;
  if (!plan.mod9) return tested + starts;
  // Any nine in a row have each remainder once.
  for (; starts % 9 != 0; --starts, n += Uint128{1} << k) tested += HasSmallerAncestor(n) ? 0 : 1;
  return tested + starts / 9 * 5;
}

uint64_t TestedStarts(const Plan& plan, Residues run) {
  const std::vector<bool> kept = KeptResidues(plan, run.first, run.count);
  uint64_t tested = 0;
  for (uint64_t i = 0; i < run.count; ++i) tested += TestedStarts(plan, run.first + i, kept[i]);
  return tested;
}

struct Estimate {
  double value = 0;
  double error = 0;  // One standard deviation.
};

Estimate EstimateTestedStarts(const Plan& plan, Residues residues, uint64_t samples) {
  if (residues.count <= samples * kResiduesPerRun) {
    return {static_cast<double>(TestedStarts(plan, residues))};
  }
  std::mt19937_64 random(residues.first);
  double sum = 0;
  double squares = 0;
  for (uint64_t run = 0; run < samples; ++run) {
    const uint64_t first = residues.first + random() % (residues.count - kResiduesPerRun + 1);
    const auto tested = static_cast<double>(TestedStarts(plan, {first, kResiduesPerRun}));
    sum += tested;
    squares += tested * tested;
  }
  const auto size = static_cast<double>(samples);
  const double mean = sum / size;
  // The last term is for a kind of residue too rare to be in the sample.
  const double error = std::sqrt(std::fdim(squares / size, mean * mean) / size) + mean / 500;
  const double runs = static_cast<double>(residues.count) / kResiduesPerRun;
  return {runs * mean, runs * error};
}

// Minus the logarithm of Chernoff's bound on the chance of so low a Poisson count.
double SurpriseOf(double expected, double seen) {
  if (seen >= expected) return 0;
  return expected - seen - (seen == 0 ? 0 : seen * std::log(expected / seen));
}

// For the other engines, either number tells how many starts are alive.
uint64_t AliveIn(const Plan& plan, const CountedStarts& counted) {
  return plan.lists_witnesses ? counted.witnesses : counted.count;
}

bool HasMoreAlive(const FrozenPlan& frozen, Residues residues, const CountedStarts& counted) {
  const Uint128 starts = StartsOf(frozen.plan, residues);
  const uint64_t given = AliveIn(frozen.plan, counted);
  uint64_t alive = 0;
  for (Uint128 i = 0; i < starts && alive <= given; ++i) {
    const Uint128 n = StartAt(frozen.plan, residues, i);
    alive += IsWitness(frozen, n, counted.witness_steps) && frozen.Holds(counted.tasks, n) ? 1 : 0;
  }
  return alive > given;
}

std::string InsteadOf(const CountedStarts& counted, bool is_of_witnesses, double expected) {
  return absl::StrFormat("it gave %d %s for the tasks from %d, where about %.0f are due",
                         is_of_witnesses ? counted.witnesses : counted.count,
                         is_of_witnesses ? "witnesses" : "as the count", counted.tasks.first,
                         expected);
}

std::optional<std::string> FindImpossibleExhaustiveCount(const FrozenPlan& frozen,
                                                         const CountedStarts& counted) {
  const Plan& plan = frozen.plan;
  const Residues residues = ResiduesOf(plan, counted.tasks);
  if (const CountEvidence sample = WeighCount(frozen, counted); IsImpossible(sample)) {
    return InsteadOf(counted, /*is_of_witnesses=*/true, sample.expected);
  }
  // To test every start, sieved out or not, loses nothing.
  if (counted.count == static_cast<uint64_t>(StartsOf(plan, residues))) return std::nullopt;
  const auto seen = static_cast<double>(counted.count);
  const Estimate quick = EstimateTestedStarts(plan, residues, kQuickRuns);
  if (std::abs(seen - quick.value) <= 2 * quick.error) return std::nullopt;
  const Estimate thorough = EstimateTestedStarts(plan, residues, kThoroughRuns);
  if (std::abs(seen - thorough.value) <= 7 * thorough.error) return std::nullopt;
  return InsteadOf(counted, /*is_of_witnesses=*/false, thorough.value);
}

}  // namespace

CountedStarts CountedIn(const Ledger& ledger, const FrozenPlan& frozen, const LeaseRow& lease,
                        TaskRange tasks) {
  if (!frozen.plan.lists_witnesses) return {lease.reported, lease.witness_steps, lease.sum.count};
  const auto witnesses = std::ranges::count_if(ledger.findings.WitnessesOf(lease.origin),
                                               [&](Uint128 n) { return frozen.Holds(tasks, n); });
  return {tasks, lease.witness_steps, lease.sum.count, static_cast<uint64_t>(witnesses)};
}

std::optional<std::string> FindImpossibleCount(const FrozenPlan& frozen,
                                               const CountedStarts& counted) {
  const Plan& plan = frozen.plan;
  if (plan.engine == Engine::kExhaustive) return FindImpossibleExhaustiveCount(frozen, counted);
  const Residues residues = ResiduesOf(plan, counted.tasks);
  const Uint128 starts = StartsOf(plan, residues);
  const double numbers = NumbersOf(plan, counted.tasks);
  const auto seen = static_cast<double>(AliveIn(plan, counted));
  const bool too_few =
      starts <= kMostNarrowNumbers
          ? SurpriseOf(numbers * DistinctWitnessShare(frozen, counted.witness_steps), seen) >
                    kImpossibleSurprise &&
                HasMoreAlive(frozen, residues, counted)
          : IsImpossible(WeighCount(frozen, counted));
  // Witnesses cannot be too many: each is true, and some may be of later tasks.
  if (!too_few && counted.count <= starts) return std::nullopt;
  return InsteadOf(counted, plan.lists_witnesses,
                   numbers * WitnessShare(frozen, counted.witness_steps));
}

CountEvidence WeighCount(const FrozenPlan& frozen, const CountedStarts& counted) {
  const Plan& plan = frozen.plan;
  if (plan.engine == Engine::kExhaustive) {
    return WeighSample(counted.count, plan.lists_witnesses ? counted.witness_steps : kNoSample,
                       counted.witnesses);
  }
  if (StartsOf(plan, ResiduesOf(plan, counted.tasks)) <= kMostNarrowNumbers) return {};
  const double numbers = NumbersOf(plan, counted.tasks);
  const double places = std::ldexp(counted.tasks.size(), static_cast<int>(plan.geometry.task_size));
  const double paths = numbers * DistinctWitnessShare(frozen, counted.witness_steps);
  const double left_out = 1 - numbers / static_cast<double>(plan.hi - plan.lo);
  const double scale = 1 / (1 + paths * (kModelVariance + kPlaceVariance * left_out / places));
  const double mean = numbers * WitnessShare(frozen, counted.witness_steps);
  const auto seen = static_cast<double>(AliveIn(plan, counted));
  return {scale * paths, scale * seen, SurpriseOf(mean / 2, seen) > kDoubtfulSurprise};
}

CountEvidence WeighSample(uint64_t count, uint32_t halvings, uint64_t witnesses) {
  if (halvings == kNoSample) return {};
  const double mean = std::ldexp(static_cast<double>(count), -static_cast<int>(halvings));
  const auto seen = static_cast<double>(witnesses);
  return {mean, seen, SurpriseOf(mean / 2, seen) > kDoubtfulSurprise};
}

bool IsImpossible(const CountEvidence& evidence) {
  return SurpriseOf(kModelMargin * evidence.expected, evidence.seen) > kImpossibleSurprise;
}

bool IsImpossibleTotal(const CountEvidence& total) {
  return SurpriseOf(kTotalMargin * total.expected, total.seen) > kImpossibleSurprise;
}

std::vector<Uint128> SampleStarts(const Plan& plan, TaskRange tasks, int wanted, uint64_t seed) {
  const Residues residues = ResiduesOf(plan, tasks);
  const Uint128 starts = StartsOf(plan, residues);
  std::mt19937_64 random(seed);
  std::vector<Uint128> sample;
  for (Uint128 drawn = 0; drawn < std::min<Uint128>(wanted, starts); ++drawn) {
    const Uint128 high = random();
    const Uint128 n = StartAt(plan, residues, (high << 64 | random()) % starts);
    if (tasks.Contains(static_cast<int64_t>(plan.geometry.TaskOf(n)))) sample.push_back(n);
  }
  return sample;
}

}  // namespace hailstone::collatz
