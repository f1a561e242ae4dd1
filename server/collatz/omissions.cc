#include "server/collatz/omissions.h"

#include <algorithm>
#include <vector>

#include "common/collatz/sieves.h"
#include "server/collatz/plausibility.h"
#include "server/collatz/witnesses.h"

namespace hailstone::collatz {
namespace {

constexpr int kThoroughSamples = 4096;

// A true hit that the plan's own rules pass over must not frame the worker who left it out. The
// bounded rules do that only under a staircase that is too low.
bool IsOwed(const FrozenPlan& frozen, Uint128 hit) {
  return IsCounted(frozen.plan, *frozen.rules, hit, frozen.rules->LastStep());
}

// The first of `hits`, which ascend, that `given` neither has nor makes up for.
std::optional<std::string> FindOmittedHit(const FrozenPlan& frozen, TaskRange tasks,
                                          const std::vector<HitRow>& hits,
                                          const std::vector<HitRow>& given) {
  const Plan& plan = frozen.plan;
  auto next = given.begin();
  mpz_class greatest_below = -1;
  for (const auto& [n, delays] : hits) {
    for (; next != given.end() && next->n < n; ++next) {
      if (!next->delays || !plan.records_only) continue;
      greatest_below = std::max(greatest_below, ScoreOf(QuantityOf(plan), next->n, *next->delays));
    }
    if (!delays || (next != given.end() && next->n == n)) continue;
    // A census files what its walk finds under the lease that covers it.
    if (!IsHit(plan, n, *delays)) continue;
    if (plan.records_only && ScoreOf(QuantityOf(plan), n, *delays) <= greatest_below) continue;
    if (frozen.Holds(tasks, n) && IsOwed(frozen, n)) return "it left out the hit " + ToDecimal(n);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> FindOmission(const Ledger& ledger, const FrozenPlan& frozen,
                                        const LeaseRow& finder, const LeaseRow& suspect) {
  const FindingStore& findings = ledger.findings;
  const TaskRange shared = finder.reported.Overlap(suspect.reported);
  if (const std::vector<HitRow> hits = findings.HitsOf(finder.origin); !hits.empty()) {
    if (auto omitted = FindOmittedHit(frozen, shared, hits, findings.HitsOf(suspect.origin))) {
      return omitted;
    }
  }
  const std::vector<Uint128> given = findings.WitnessesOf(suspect.origin);
  for (const Uint128 n : findings.WitnessesOf(finder.origin)) {
    if (frozen.Holds(shared, n) && !std::ranges::binary_search(given, n) &&
        IsWitness(frozen, n, suspect.witness_steps)) {
      return "it left out the witness " + ToDecimal(n);
    }
  }
  return std::nullopt;
}

std::optional<std::string> FindKnownOmission(const Ledger& ledger, const FrozenPlan& frozen,
                                             const LeaseRow& suspect, int samples, uint64_t seed) {
  const Plan& plan = frozen.plan;
  std::vector<Uint128> starts;
  if (!plan.records_only) starts = SampleStarts(plan, suspect.reported, samples, seed);
  for (const ScoredStart& known : ledger.stairs.Known(QuantityOf(plan), plan.lo, plan.hi)) {
    if (frozen.Holds(suspect.reported, known.n)) starts.push_back(known.n);
  }
  std::ranges::sort(starts);
  std::vector<HitRow> unseen;
  for (const Uint128 n : starts) {
    const std::optional<Delays> delays = frozen.question->Evaluate(n, plan);
    if (delays && IsHit(plan, n, *delays) && !ledger.findings.HasFiledHit(suspect, n)) {
      unseen.push_back({n, delays});
    }
  }
  // Only a record search can be excused by another hit, and it has few.
  const bool needs_others = !unseen.empty() && plan.records_only;
  return FindOmittedHit(
      frozen, suspect.reported, unseen,
      needs_others ? ledger.findings.HitsOf(suspect.origin) : std::vector<HitRow>());
}

std::optional<std::string> FindFault(const Ledger& ledger, const FrozenPlan& frozen,
                                     const LeaseRow& lease) {
  if (lease.voided() || lease.reported.empty()) return std::nullopt;
  auto impossible = FindImpossibleCount(frozen, CountedIn(ledger, frozen, lease, lease.reported));
  if (impossible || lease.active()) return impossible;
  return FindKnownOmission(ledger, frozen, lease, kThoroughSamples, lease.id.value);
}

}  // namespace hailstone::collatz
