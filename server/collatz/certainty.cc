#include "server/collatz/certainty.h"

#include <algorithm>

namespace hailstone::collatz {
namespace {

bool IsBasisVerified(const Ledger& ledger, const Basis& basis) {
  return !basis.campaign ||
         std::min(VerifiedTo(ledger, ledger.searches.Load(*basis.campaign)),
                  ledger.findings.LowestUnresolved(*basis.campaign).value_or(kStartLimit)) >=
             basis.frontier;
}

// Above a gap, a listing looks only for its own delays.
bool FindsRecords(const RangeSearch& search) {
  return search.question->LeansOnRecords() && (search.question->SeeksRecords() || !search.HasGap());
}

// The least known start of the range, below `limit`, that the search should have found.
std::optional<ScoredStart> FindMissedStart(const Ledger& ledger, const RangeSearch& search,
                                           Uint128 limit) {
  return FindRefutation(ledger.stairs.Known(search.quantity(), search.scope().lo, limit),
                        StairsOf(ledger, search), limit);
}

// How far the search holds every record, given that all those below its start are known.
Uint128 ProvedTo(const Ledger& ledger, const RangeSearch& search) {
  if (!FindsRecords(search) || !IsBasisVerified(ledger, search.basis) ||
      RefuteAssumption(ledger, search)) {
    return 0;
  }
  const Uint128 limit = std::min(VerifiedTo(ledger, search),
                                 ledger.findings.LowestUnresolved(search.id).value_or(kStartLimit));
  const std::optional<ScoredStart> missed = FindMissedStart(ledger, search, limit);
  return missed ? missed->n : limit;
}

// Follows the ledger's other searches across the gap, for as long as they join up.
Uint128 AccountedBelow(const Ledger& ledger, const RangeSearch& search) {
  const Scope& scope = search.scope();
  if (!search.HasGap()) return scope.lo;
  Uint128 reach = search.basis.frontier;
  for (Uint128 before = 0; reach != before && reach < scope.lo;) {
    before = reach;
    for (const CampaignId other : ledger.searches.Across(scope.quantity(), before)) {
      reach = std::max(reach, ProvedTo(ledger, LoadSearch(ledger, other)));
    }
  }
  return std::min(reach, scope.lo);
}

}  // namespace

std::optional<ScoredStart> FindRefutation(const std::vector<ScoredStart>& known,
                                          const std::vector<ScoredStart>& stairs, Uint128 limit) {
  const auto refutes = [&](const ScoredStart& start) {
    return start.n < limit && !Reaches(stairs, start);
  };
  const auto found = std::ranges::find_if(known, refutes);
  return found == known.end() ? std::nullopt : std::optional(*found);
}

std::optional<ScoredStart> RefuteStaircase(const std::vector<ScoredStart>& known,
                                           const RecordTable& assumed, Quantity quantity) {
  std::vector<ScoredStart> starts = known;
  if (IsDelay(quantity)) {
    for (const auto& [n, delay] : assumed.records) starts.push_back({2 * n, delay + 1});
  }
  std::ranges::sort(starts, {}, &ScoredStart::n);
  return FindRefutation(starts, assumed.records, assumed.frontier);
}

std::optional<ScoredStart> RefuteAssumption(const Ledger& ledger, const RangeSearch& search) {
  const Uint128 frontier = search.basis.frontier;
  return RefuteStaircase(ledger.stairs.Known(search.quantity(), 1, frontier),
                         {StairsOf(ledger, search, frontier), frontier}, search.quantity());
}

Certainty::Certainty(const Ledger& ledger, const RangeSearch& search)
    : search_(search),
      known_(ledger.stairs.Known(search.quantity())),
      searched_to_(SearchedTo(ledger, search)),
      verified_to_(VerifiedTo(ledger, search)),
      unresolved_(ledger.findings.LowestUnresolved(search.id)),
      refutation_(RefuteAssumption(ledger, search)),
      accounted_below_(refutation_ ? refutation_->n : AccountedBelow(ledger, search)),
      basis_is_verified_(IsBasisVerified(ledger, search.basis)) {
  // Over a gap, the mod 9 rule may have passed over a known start for one that nobody knows.
  if (!refutation_ && FindsRecords(search) && accounted_below_ == search.scope().lo) {
    refutation_ = FindMissedStart(ledger, search, verified_to_);
  }
}

bool Certainty::IsBeaten(const ScoredStart& finding) const {
  const auto above = std::ranges::lower_bound(known_, finding.n, {}, &ScoredStart::n);
  return above != known_.begin() && search_.question->Beats(*std::prev(above), finding);
}

std::optional<Uint128> Certainty::ConvergesBelow() const {
  const Scope& scope = search_.scope();
  if (scope.engine != Engine::kPath || accounted_below_ < scope.lo || !basis_is_verified_)
    return std::nullopt;
  // A record that was missed shows that work was lost, anywhere in its block.
  if (refutation_) return std::nullopt;
  return std::min(verified_to_, unresolved_.value_or(kStartLimit));
}

const char* Certainty::Awaits(Uint128 n) const {
  const bool is_record = search_.question->SeeksRecords();
  if (refutation_ && refutation_->n <= n) return "refuted";
  if (is_record && accounted_below_ < search_.scope().lo) return "gap";
  if (n >= searched_to_ || (is_record && unresolved_ && *unresolved_ <= n)) return "search";
  return n >= verified_to_ || !basis_is_verified_ ? "audit" : nullptr;
}

}  // namespace hailstone::collatz
