#include "server/import/overlaps.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "absl/strings/str_format.h"
#include "server/collatz/blocks.h"
#include "server/collatz/certainty.h"

namespace hailstone::importing {
namespace {

std::string DescribeDisagreement(const ExportedSearch& search, CampaignId ours,
                                 const std::string& how) {
  return absl::StrFormat("campaign %d of the evidence disagrees with campaign %d here: %s",
                         search.id, ours.value, how);
}

// Our block with just that plan.
std::optional<BlockId> FindBlock(const Ledger& ledger, const collatz::RangeSearch& ours,
                                 const collatz::Plan& plan) {
  if (plan.lo < ours.scope().lo || plan.lo >= ours.planned_to) return std::nullopt;
  const BlockId id = ledger.coverage.LastBlockBelow(ours.id, plan.lo + 1).value();
  return collatz::LoadPlan(ledger, id) == plan ? std::optional(id) : std::nullopt;
}

class OverlapChecker {
 public:
  OverlapChecker(const Ledger& ledger, const ExportedEvidence& evidence,
                 const ExportedSearch& theirs, const collatz::RangeSearch& ours, bool trusted,
                 FaultsHere& faults)
      : ledger_(ledger),
        evidence_(evidence),
        theirs_(theirs),
        ours_(ours),
        trusted_(trusted),
        faults_(faults),
        lo_(std::max(theirs.scope().lo, ours.scope().lo)),
        hi_(std::min(theirs.searched_to, SearchedTo(ledger, ours))) {}

  void CompareRecords(const std::vector<collatz::ScoredStart>& their_stairs) const {
    const std::vector<collatz::ScoredStart> our_stairs = StairsOf(ledger_, ours_);
    if (const auto lacked = FindRefutation(our_stairs, their_stairs, theirs_.RecordsEnd())) {
      EvidenceLacks("record", lacked->n);
    }
    const Uint128 our_limit = ours_.HasGap() ? ours_.basis.frontier : SearchedTo(ledger_, ours_);
    for (const auto* known : {&their_stairs, &theirs_.known_starts}) {
      if (const auto lacked = FindRefutation(*known, our_stairs, our_limit)) {
        LedgerLacks("record", lacked->n);
      }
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
    const std::optional<BlockId> id = FindBlock(ledger_, ours_, block.plan());
    if (!id) return;
    if (!block.plan().lists_witnesses) return CompareSums(block, ledger_.coverage.Load(*id));
    for (const ExportedSpan& span : block.spans) {
      if (!span.done()) continue;
      for (const Span& shared : ledger_.coverage.Within(*id, span.tasks)) {
        if (shared.done()) CompareWitnesses(block, block.attempts.at(span.attempt), shared);
      }
    }
  }

 private:
  // The start is true whatever has become of the campaign that has it, so cancelling is no cure.
  [[noreturn]] void EvidenceLacks(const char* what, Uint128 n) const {
    throw Failure(absl::DataLossError(DescribeDisagreement(
        theirs_, ours_.id, absl::StrFormat("the evidence lacks the %s %s", what, ToDecimal(n)))));
  }

  void LedgerLacks(const char* what, Uint128 n) const {
    if (!IsCancelled(ledger_, ours_.id)) {
      Disagree(theirs_, ours_.id,
               absl::StrFormat("this ledger lacks the %s %s", what, ToDecimal(n)));
    }
    faults_.emplace(ours_.id, n);
  }

  // Both ascend.
  void CompareStarts(const char* what, const std::vector<Uint128>& theirs,
                     const std::vector<Uint128>& ours) const {
    std::vector<Uint128> odd;
    std::ranges::set_symmetric_difference(theirs, ours, std::back_inserter(odd));
    if (odd.empty()) return;
    if (std::ranges::binary_search(ours, odd.front())) EvidenceLacks(what, odd.front());
    LedgerLacks(what, odd.front());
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
    if (!IsCancelled(ledger_, ours_.id)) {
      Disagree(theirs_, ours_.id,
               "the checksums differ in the block from " + ToDecimal(row.position));
    }
    // A checksum proves nothing, so a stranger's takes no work back.
    if (trusted_) faults_.emplace(ours_.id, row.position);
  }

  const Ledger& ledger_;
  const ExportedEvidence& evidence_;
  const ExportedSearch& theirs_;
  const collatz::RangeSearch& ours_;
  const bool trusted_;
  FaultsHere& faults_;
  const Uint128 lo_;  // Both have searched from here to hi_.
  const Uint128 hi_;
};

// A table that a user brought is an assumption which the search may not need.
bool CanStandFor(const collatz::RangeSearch& ours, const ExportedSearch& search) {
  return ours.question->Key() == search.question->Key() && ours.scope().lo <= search.scope().lo &&
         (!ours.HasGap() || search.HasGap()) &&
         (!ours.job.has_published() || search.job.has_published());
}

bool HasTasksOf(const Ledger& ledger, const collatz::RangeSearch& ours, const ExportedBlock& block,
                bool trusted) {
  const std::optional<BlockId> id = FindBlock(ledger, ours, block.plan());
  if (!id) return false;
  // Nobody audits a cancelled campaign.
  const bool is_cancelled = IsCancelled(ledger, ours.id);
  return std::ranges::all_of(block.spans, [&](const ExportedSpan& span) {
    if (!span.done()) return true;
    const SpanState least =
        is_cancelled || (trusted && span.verified()) ? SpanState::kVerified : SpanState::kReported;
    return std::ranges::all_of(ledger.coverage.Within(*id, span.tasks),
                               [&](const Span& here) { return here.state >= least; });
  });
}

}  // namespace

FaultsHere CompareOverlaps(const Ledger& ledger, const ExportedEvidence& evidence,
                           const ExportedSearch& search, bool trusted) {
  const std::vector<collatz::ScoredStart> stairs = search.Stairs();
  FaultsHere faults;
  for (const collatz::RangeSearch& ours : collatz::AllSearches(ledger)) {
    if (ours.quantity() != search.scope().quantity() || ours.question->ChosenTasks()) continue;
    const OverlapChecker checker(ledger, evidence, search, ours, trusted, faults);
    checker.CompareRecords(stairs);
    checker.CompareClasses();
    checker.CompareListings();
    for (const ExportedBlock& block : search.blocks) checker.CompareBlock(block);
  }
  return faults;
}

void TakeBack(Context& context, const FaultsHere& faults) {
  std::map<BlockId, CampaignId> blocks;
  for (const auto& [campaign, n] : faults) {
    // There is none below the campaign's range, where the known start refutes what it assumes.
    if (const auto block = context.ledger.coverage.LastBlockBelow(campaign, n + 1)) {
      blocks[*block] = campaign;
    }
  }
  for (const auto& [block, campaign] : blocks) {
    ReviseBlock(context, collatz::LoadSearch(context.ledger, campaign), block,
                "disagrees with imported work");
  }
}

bool IsPursuedHere(const Ledger& ledger, const ExportedSearch& search) {
  return std::ranges::any_of(collatz::AllSearches(ledger), [&](const collatz::RangeSearch& ours) {
    return CanStandFor(ours, search) && ours.planned_to >= search.scope().hi &&
           !IsCancelled(ledger, ours.id);
  });
}

std::optional<CampaignId> FindSameWork(const Ledger& ledger, const ExportedSearch& search,
                                       bool trusted) {
  for (const collatz::RangeSearch& ours : collatz::AllSearches(ledger)) {
    const auto is_here = [&](const ExportedBlock& block) {
      return HasTasksOf(ledger, ours, block, trusted);
    };
    if (CanStandFor(ours, search) && std::ranges::all_of(search.blocks, is_here) &&
        !collatz::Certainty(ledger, ours).refutation()) {
      return ours.id;
    }
  }
  return std::nullopt;
}

std::optional<CampaignId> FindVerifiedHere(const Ledger& ledger, const ExportedSearch& search) {
  for (const collatz::RangeSearch& ours : collatz::AllSearches(ledger)) {
    if (CanStandFor(ours, search) && !IsCancelled(ledger, ours.id) &&
        VerifiedTo(ledger, ours) >= search.scope().hi &&
        !collatz::Certainty(ledger, ours).refutation()) {
      return ours.id;
    }
  }
  return std::nullopt;
}

bool IsCancelled(const Ledger& ledger, CampaignId campaign) {
  return ledger.campaigns.Load(campaign).state == CampaignState::kCancelled;
}

void Disagree(const ExportedSearch& search, CampaignId ours, const std::string& how) {
  throw Failure(absl::DataLossError(
      absl::StrFormat("%s. If the fault is here, `hailstone cancel %d` lets the import go ahead",
                      DescribeDisagreement(search, ours, how), ours.value)));
}

}  // namespace hailstone::importing
