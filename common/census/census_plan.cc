#include "common/census/census_plan.h"

#include <algorithm>

#include "common/collatz/census_rules.h"
#include "common/collatz/layout.h"

namespace hailstone::collatz {
namespace {

constexpr Uint128 kLongestBlock = Uint128{1} << 66;
// Where the curve rises less than this in an octave, its rules put too few starts out.
constexpr int64_t kLeastRise = 8;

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
  // Halves from the end, so that the last block, which is half of the work, is a whole octave.
  Uint128 hi = std::min(end, census.reach);
  while (hi / 2 > lo + lo / 2) hi /= 2;
  hi = std::min(hi, lo + kLongestBlock);
  // The bounded engine lists every long runner of its block, and so its roots.
  const bool level = IsLevelNear(curve, lo) || IsLevelNear(curve, hi);
  return LayOutRange(lo, hi, level ? Engine::kBounded : Engine::kCensus);
}

void CompleteCensusPlan(const Census& census, const std::vector<Stair>& records, Uint128 settled_to,
                        Plan& plan) {
  plan.steps = census.steps;
  plan.min_delay = census.curve.LeastLongDelay(plan.lo);
  plan.mod9 = true;
  // The coordinator tries the starts below the floor itself. Their block only covers them.
  plan.records_only = plan.engine == Engine::kExhaustive;
  if (plan.engine == Engine::kExhaustive) return;

  std::vector<Stair> starts = records;
  for (Uint128 n = std::max<Uint128>(settled_to, 1); n < plan.lo;) {
    const auto bits = static_cast<uint32_t>(LogBelow(n) / kTicksPerBit + 1);
    starts.push_back({n, GuessedDelayBelow(census.steps, bits)});
    n = Uint128{1} << bits;
  }
  std::ranges::sort(starts, [](const Stair& one, const Stair& other) {
    return std::pair(one.n, other.delay) < std::pair(other.n, one.delay);
  });
  plan.staircase = {RecordsAmong(starts), plan.lo};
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
