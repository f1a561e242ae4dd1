#include "common/census/census_plan.h"

#include <algorithm>

#include "common/collatz/census_rules.h"
#include "common/collatz/layout.h"

namespace hailstone::collatz {
namespace {

// Hours of a hundred GPUs. Each block costs the checker a second or two.
constexpr Uint128 kLongestBlock = Uint128{1} << 72;
// Where the curve rises less than this in an octave, its rules put too few starts out.
constexpr int64_t kLeastRise = 8;

// Up to here a guess is the known starts alone. Flyers come down to such values, and a loose bound
// there would leave hundreds of times as many alive. Above it a new record must not cost days.
constexpr uint32_t kWellKnownBits = 48;

// No known start takes 40 standard steps, or 25 shortcut steps, for each of its bits.
uint32_t GuessedDelayBelow(Steps steps, uint32_t bits) {
  return steps == Steps::kStandard ? 41 * bits : 51 * bits / 2;
}

bool IsLevelNear(const Curve& curve, Uint128 n) {
  const int64_t ticks = LogBelow(n);
  return curve.HeightBelow(ticks) - curve.HeightAbove(ticks - kTicksPerBit) <
         kLeastRise * kTicksPerBit;
}

}  // namespace

Plan LayOutCensusBlock(const Census& census, Uint128 lo, Uint128 end) {
  const Curve& curve = census.curve;
  if (lo < curve.Floor()) return LayOutRange(lo, std::min(end, curve.Floor()), Engine::kExhaustive);
  // Halves from the end, but for the last block, which is most of the work: the join goes deeper in
  // two octaves than in one.
  Uint128 hi = std::min(end, census.reach);
  if (hi / 4 > lo + lo / 2) hi /= 4;
  while (hi / 2 > lo + lo / 2 && hi < std::min(end, census.reach)) hi /= 2;
  hi = std::min(hi, lo + kLongestBlock);
  // The bounded engine lists every long runner of its block, and so its roots.
  // Next to the floor, where the curve is always level, that saves less than its program's build.
  const bool level = hi > 8 * curve.Floor() && (IsLevelNear(curve, lo) || IsLevelNear(curve, hi));
  return LayOutRange(lo, hi, level ? Engine::kBounded : Engine::kCensus);
}

void CompleteCensusPlan(const Census& census, std::vector<Stair> starts, Plan& plan) {
  plan.steps = census.steps;
  plan.min_delay = census.curve.LeastLongDelay(plan.lo);
  plan.mod9 = true;
  // The coordinator tries the starts below the floor itself. Their block only covers them.
  plan.records_only = plan.engine == Engine::kExhaustive;
  if (plan.engine == Engine::kExhaustive) return;

  for (uint32_t bits = kWellKnownBits; Uint128{1} << bits < plan.lo; ++bits) {
    starts.push_back({Uint128{1} << bits, GuessedDelayBelow(census.steps, bits + 1)});
  }
  std::erase_if(starts, [&](const Stair& start) { return start.n >= plan.lo; });
  std::ranges::sort(starts, [](const Stair& one, const Stair& other) {
    return std::pair(one.n, other.delay) < std::pair(other.n, one.delay);
  });
  plan.staircase = {RecordsAmong(starts), plan.lo};
  // The staircase's rules end when no start can fall to its floor in time. A low one makes them
  // last, so that what outlives them is rare enough to be listed as witnesses.
  plan.floor = 1 << 13;
  plan.slack_numerator = 16;
  plan.slack_denominator = 15;
  if (plan.engine != Engine::kCensus) return;
  plan.rule_version = kRuleVersion2.number;
  plan.curve = census.curve.Through(plan.hi);
  plan.ceiling_height = census.ceiling_height;
}

bool FindsRoots(const Census& census, const Plan& plan) {
  if (plan.steps != census.steps || plan.hi > census.reach) return false;
  if (plan.hi <= census.curve.Floor()) return true;
  if (plan.engine == Engine::kCensus) {
    return census.curve.StartsWith(plan.curve) && plan.ceiling_height <= census.ceiling_height;
  }
  return plan.engine == Engine::kBounded && !plan.records_only &&
         plan.min_delay <= census.curve.LeastLongDelay(plan.lo);
}

}  // namespace hailstone::collatz
