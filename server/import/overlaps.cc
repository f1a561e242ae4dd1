#include "server/import/overlaps.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/str_format.h"
#include "server/collatz/certainty.h"

namespace hailstone::importing {
namespace {

class OverlapChecker {
 public:
  OverlapChecker(const Ledger& ledger, const ExportedEvidence& evidence,
                 const ExportedSearch& theirs, const collatz::RangeSearch& ours)
      : ledger_(ledger),
        evidence_(evidence),
        theirs_(theirs),
        ours_(ours),
        lo_(std::max(theirs.scope().lo, ours.scope().lo)),
        hi_(std::min(theirs.searched_to, SearchedTo(ledger, ours))) {}

  // Above a gap, the rules may pass over a record for a smaller start that nobody knows.
  void CompareRecords(const std::vector<collatz::ScoredStart>& their_stairs) const {
    const std::vector<collatz::ScoredStart> our_stairs = StairsOf(ledger_, ours_);
    const Uint128 their_limit = theirs_.HasGap() ? theirs_.assumed.frontier : theirs_.searched_to;
    if (const auto lacked = FindRefutation(our_stairs, their_stairs, their_limit)) {
      Lacks(/*evidence=*/true, "record", lacked->n);
    }
    const Uint128 our_limit = ours_.HasGap() ? ours_.basis.frontier : SearchedTo(ledger_, ours_);
    if (const auto lacked = FindRefutation(their_stairs, our_stairs, our_limit)) {
      Lacks(/*evidence=*/false, "record", lacked->n);
    }
  }

  void CompareClasses() const {
    if (!theirs_.question->SeeksClasses() || !ours_.question->SeeksClasses()) return;
    const auto starts_of = [&](const collatz::LeastStarts& least) {
      std::vector<Uint128> starts;
      for (const collatz::Stair& start : least.Below(hi_)) starts.push_back(start.n);
      return starts;
    };
    CompareStarts("class record", starts_of(theirs_.LeastHits()),
                  starts_of(ledger_.censuses.Least(ours_.id)));
  }

  void CompareListings() const {
    const std::optional<uint32_t> their_delay = theirs_.question->ListedDelay();
    const std::optional<uint32_t> our_delay = ours_.question->ListedDelay();
    if (!their_delay || !our_delay || lo_ >= hi_) return;
    const auto add_if_owed = [&](const HitRow& hit, std::vector<Uint128>& starts) {
      if (hit.n >= lo_ && hit.n < hi_ && hit.delays && (starts.empty() || starts.back() != hit.n) &&
          hit.delays->In(ours_.scope().steps) >= std::max(*their_delay, *our_delay)) {
        starts.push_back(hit.n);
      }
    };
    std::vector<Uint128> theirs;
    std::vector<Uint128> ours;
    for (const HitRow& hit : theirs_.hits) add_if_owed(hit, theirs);
    ledger_.findings.ForEachHit(ours_.id, [&](const HitRow& hit) { add_if_owed(hit, ours); });
    CompareStarts("start", theirs, ours);
  }

  // Only equal plans have the same witnesses and checksums.
  void CompareBlock(const ExportedBlock& block) const {
    const collatz::Plan& plan = block.plan();
    if (plan.lo < ours_.scope().lo || plan.lo >= ours_.planned_to) return;
    const BlockId id = ledger_.coverage.LastBlockBelow(ours_.id, plan.lo + 1).value();
    if (collatz::LoadPlan(ledger_, id) != plan) return;
    if (!plan.lists_witnesses) return CompareSums(block, ledger_.coverage.Load(id));
    for (const ExportedSpan& span : block.spans) {
      if (!span.done()) continue;
      for (const Span& shared : ledger_.coverage.Within(id, span.tasks)) {
        if (shared.done()) CompareWitnesses(block, block.attempts.at(span.attempt), shared);
      }
    }
  }

 private:
  [[noreturn]] void Lacks(bool evidence, const char* what, Uint128 n) const {
    Disagree(theirs_, ours_.id,
             absl::StrFormat("%s lacks the %s %s", evidence ? "the evidence" : "this ledger", what,
                             ToDecimal(n)));
  }

  // Both ascend.
  void CompareStarts(const char* what, const std::vector<Uint128>& theirs,
                     const std::vector<Uint128>& ours) const {
    std::vector<Uint128> odd;
    std::ranges::set_symmetric_difference(theirs, ours, std::back_inserter(odd));
    if (!odd.empty()) Lacks(std::ranges::binary_search(ours, odd.front()), what, odd.front());
  }

  void CompareWitnesses(const ExportedBlock& block, const ExportedAttempt& attempt,
                        const Span& shared) const {
    const LeaseRow lease = ledger_.leases.Load(*shared.lease);
    const uint32_t steps = std::max(attempt.witness_steps, lease.witness_steps);
    const auto owed_by_both = [&](std::vector<Uint128> witnesses) {
      std::erase_if(witnesses, [&](Uint128 n) {
        return !block.frozen->Holds(shared.tasks, n) || !block.frozen->rules->IsAlive(n, steps);
      });
      return witnesses;
    };
    CompareStarts("witness", owed_by_both(evidence_.FindingsOf(attempt).witnesses),
                  owed_by_both(ledger_.findings.WitnessesOf(lease.origin)));
  }

  // The ledgers cut their leases differently, so only a whole block's sums can be compared.
  void CompareSums(const ExportedBlock& block, const BlockRow& row) const {
    CountedSum theirs;
    for (const ExportedSpan& span : block.spans) {
      if (!span.done() || block.attempts.at(span.attempt).tasks != span.tasks) return;
      theirs = theirs + block.attempts.at(span.attempt).sum;
    }
    CountedSum ours;
    for (const Span& span : ledger_.coverage.Within(row.id, row.tasks)) {
      if (!span.done()) return;
      const LeaseRow lease = ledger_.leases.Load(*span.lease);
      if (lease.reported != span.tasks) return;
      ours = ours + lease.sum;
    }
    if (theirs == ours) return;
    Disagree(theirs_, ours_.id,
             "the checksums differ in the block from " + ToDecimal(row.position));
  }

  const Ledger& ledger_;
  const ExportedEvidence& evidence_;
  const ExportedSearch& theirs_;
  const collatz::RangeSearch& ours_;
  const Uint128 lo_;  // Both have searched from here to hi_.
  const Uint128 hi_;
};

bool IsComparable(const Ledger& ledger, const collatz::RangeSearch& ours,
                  const ExportedSearch& theirs) {
  return ours.quantity() == theirs.scope().quantity() && !ours.question->ChosenTasks() &&
         ledger.campaigns.Load(ours.id).state != CampaignState::kCancelled;
}

}  // namespace

void CompareOverlaps(const Ledger& ledger, const ExportedEvidence& evidence,
                     const ExportedSearch& search) {
  const std::vector<collatz::ScoredStart> stairs = search.Stairs();
  for (const collatz::RangeSearch& ours : collatz::AllSearches(ledger)) {
    if (!IsComparable(ledger, ours, search)) continue;
    const OverlapChecker checker(ledger, evidence, search, ours);
    checker.CompareRecords(stairs);
    checker.CompareClasses();
    checker.CompareListings();
    for (const ExportedBlock& block : search.blocks) checker.CompareBlock(block);
  }
}

std::optional<CampaignId> FindVerifiedHere(const Ledger& ledger, const ExportedSearch& search) {
  for (const collatz::RangeSearch& ours : collatz::AllSearches(ledger)) {
    if (IsComparable(ledger, ours, search) && ours.question->Key() == search.question->Key() &&
        ours.scope().lo <= search.scope().lo && VerifiedTo(ledger, ours) >= search.scope().hi &&
        (!ours.HasGap() || search.HasGap()) && !collatz::Certainty(ledger, ours).refutation()) {
      return ours.id;
    }
  }
  return std::nullopt;
}

void Disagree(const ExportedSearch& search, CampaignId ours, const std::string& how) {
  throw Failure(absl::DataLossError(
      absl::StrFormat("campaign %d of the evidence disagrees with campaign %d here: %s. If the "
                      "fault is here, `hailstone cancel %d` lets the import go ahead",
                      search.id, ours.value, how, ours.value)));
}

}  // namespace hailstone::importing
