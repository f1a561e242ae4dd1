#include "tests/collatz/oracle.h"

#include "common/big.h"

namespace hailstone::collatz {
namespace {

template <typename Number>
void NaiveStep(Number& x) {
  if (x % 2 == 1) x = 3 * x + 1;
  x /= 2;
}

// Whether the exhaustive engine's sieve drops n.
bool MergesWithSmaller(const Plan& plan, Uint128 n) {
  const uint32_t k = plan.geometry.k;
  const auto after_k_steps = [k](Uint128 x) {
    uint32_t odd_steps = 0;
    for (uint32_t s = 0; s < k; ++s, NaiveStep(x)) odd_steps += x % 2;
    return std::pair(x, odd_steps);
  };
  const Uint128 b = n % (Uint128{1} << k);
  for (uint32_t m = 1; m <= plan.delta_n && m + 2 <= b; ++m) {
    if (after_k_steps(b) == after_k_steps(b - m)) return true;
  }
  return false;
}

bool IsAsked(const Plan& plan, Uint128 n) {
  const bool exhaustive = plan.engine == Engine::kExhaustive;
  if (exhaustive && n >> plan.geometry.k == 0) return true;
  if (plan.mod9 && (n % 3 == 2 || n % 9 == 4)) return false;
  return !exhaustive || !MergesWithSmaller(plan, n);
}

class NaivePath {
 public:
  explicit NaivePath(Uint128 n) : x_(ToDecimal(n)) {}

  uint32_t steps() const { return path_.size(); }
  uint32_t odd_steps() const { return odd_steps_.back(); }

  void Step() {
    path_ += x_ % 2 == 1 ? '1' : '0';
    odd_steps_.push_back(odd_steps() + (path_.back() == '1' ? 1 : 0));
    NaiveStep(x_);
  }

  // At its latest step.
  bool BreaksARule(const std::vector<uint32_t>& need) const {
    const size_t s = steps();
    if (odd_steps() < need[s]) return true;
    const size_t last_odd = path_.rfind('1');
    if (last_odd == std::string::npos) return false;
    const size_t halvings = s - 1 - last_odd;
    if (halvings > 0 && halvings % 2 == 0 && odd_steps() - 1 < need[s - 1]) return true;
    const size_t run_start = path_.rfind('0', last_odd) + 1;
    return halvings == 2 && odd_steps_[run_start] < need[run_start + 1];
  }

 private:
  mpz_class x_;
  std::string path_;  // '1' for an odd step.
  std::vector<uint32_t> odd_steps_ = {0};
};

}  // namespace

Delays NaiveDelays(Uint128 n) {
  Delays delays;
  const auto count_step = [&delays](bool odd) {
    delays.standard += odd ? 2 : 1;
    delays.shortcut += 1;
  };
  for (; n != 1 && n >> 126 == 0; NaiveStep(n)) count_step(n % 2 == 1);
  if (n == 1) return delays;
  for (mpz_class x(ToDecimal(n)); x != 1; NaiveStep(x)) count_step(x % 2 == 1);
  return delays;
}

Staircase NaiveStaircase(uint32_t frontier, Steps steps) {
  Staircase staircase{.stairs = {{1, 0}}, .frontier = frontier};
  for (uint32_t n = 2; n < frontier; ++n) {
    const uint32_t delay = NaiveDelays(n).In(steps);
    if (delay > staircase.stairs.back().delay) staircase.stairs.push_back({n, delay});
  }
  return staircase;
}

std::vector<uint32_t> NaiveNeed(const Plan& plan, uint32_t steps) {
  const auto is_out = [&](uint32_t s, uint32_t c, const mpz_class& numerator) {
    const mpz_class bound = (numerator >> s) / plan.slack_denominator;
    if ((bound >> 120) != 0) return false;
    const Uint128 u = std::max<Uint128>(plan.floor, *FromDecimal(bound.get_str()));
    uint32_t greatest = 0;
    for (const Stair& stair : plan.staircase.stairs)
      greatest = stair.n <= u ? stair.delay : greatest;
    const uint32_t so_far = plan.steps == Steps::kStandard ? s + c : s;
    return u < plan.staircase.frontier && so_far + greatest < plan.min_delay;
  };
  std::vector<uint32_t> need;
  for (uint32_t s = 0; s <= steps; ++s) {
    mpz_class numerator = mpz_class(ToDecimal(plan.hi)) * plan.slack_numerator;
    uint32_t c = 0;
    for (; c <= s && is_out(s, c, numerator); ++c) numerator *= 3;
    need.push_back(c);
  }
  return need;
}

bool NaivelyAlive(Uint128 n, const std::vector<uint32_t>& need) {
  for (NaivePath path(n); path.steps() < need.size(); path.Step()) {
    if (path.BreaksARule(need)) return false;
  }
  return true;
}

uint32_t NaiveOutStep(Uint128 n, const RuleTables& tables) {
  std::string heights;  // '^' for a step on the ceiling.
  NaivePath path(n);
  for (path.Step(); path.steps() < tables.need.size(); path.Step()) {
    heights += path.odd_steps() >= tables.ceiling[path.steps()] ? '^' : '_';
    const bool spared = heights.back() == '^' || heights.find("^^^^^^^^^^^^^") != std::string::npos;
    if (path.BreaksARule(tables.stair_need) || (!spared && path.BreaksARule(tables.need))) break;
  }
  return path.steps();
}

bool NaivelyFlies(Uint128 n, const RuleTables& tables, uint32_t step) {
  uint32_t streak = 0;
  for (NaivePath path(n); path.steps() < step && streak < kFlyerSteps;) {
    path.Step();
    streak = path.odd_steps() >= tables.ceiling[path.steps()] ? streak + 1 : 0;
  }
  return streak == kFlyerSteps;
}

Answer NaiveAnswer(const Plan& plan, uint32_t witness_steps, bool alive_only) {
  const auto rules = RulesOf(plan);
  Answer answer;
  for (Uint128 n = plan.lo; n < plan.hi; ++n) {
    if (!IsAsked(plan, n)) continue;
    const bool counted = plan.engine == Engine::kExhaustive || rules->IsAlive(n, witness_steps);
    if (!counted && (alive_only || plan.engine == Engine::kCensus)) continue;
    const Delays delays = NaiveDelays(n);
    const uint32_t delay = delays.In(plan.steps);
    const bool resolved = delays.shortcut <= plan.step_budget;
    if (resolved && delay >= plan.min_delay) {
      answer.hits[ToDecimal(n)] = {delays.standard, delays.shortcut};
    }
    if (!counted) continue;
    if (!resolved) answer.unresolved.insert(ToDecimal(n));
    if (plan.lists_witnesses) answer.witnesses.insert(ToDecimal(n));
    if (HasChecksum(plan)) {
      answer.count += 1;
      answer.checksum += resolved ? static_cast<uint64_t>(n) * (delay + 1) : 0;
    }
  }
  return answer;
}

}  // namespace hailstone::collatz
