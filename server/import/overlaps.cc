#include "server/import/overlaps.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "absl/strings/str_format.h"
#include "server/collatz/blocks.h"
#include "server/collatz/certainty.h"
#include "server/collatz/repeats.h"
#include "server/collatz/witnesses.h"

namespace hailstone::importing {
namespace {

std::string DescribeDisagreement(const ExportedSearch& search, CampaignId ours,
                                 const std::string& how) {
  return absl::StrFormat("campaign %d of the evidence disagrees with campaign %d here: %s",
                         search.id, ours.value, how);
}

// Its block with just that plan. Exhaustive work is the same with witnesses or without.
std::optional<BlockRow> FindBlock(const Ledger& ledger, const collatz::RangeSearch& search,
                                  const collatz::Plan& plan) {
  if (plan.lo < search.scope().lo || plan.lo >= search.planned_to) return std::nullopt;
  const BlockId id = ledger.coverage.LastBlockBelow(search.id, plan.lo + 1).value();
  collatz::Plan found = collatz::LoadPlan(ledger, id);
  if (found.engine == collatz::Engine::kExhaustive) found.lists_witnesses = plan.lists_witnesses;
  if (found != plan) return std::nullopt;
  return ledger.coverage.Load(id);
}

// The ledgers cut their leases differently, so only a whole block's sums can be compared.
std::optional<CountedSum> SumOfBlock(const Ledger& ledger, const BlockRow& block) {
  CountedSum sum;
  for (const Span& span : ledger.coverage.Within(block.id, block.tasks)) {
    if (!span.done()) return std::nullopt;
    const LeaseRow lease = ledger.leases.Load(*span.lease);
    if (lease.reported != span.tasks) return std::nullopt;
    sum = sum + lease.sum;
  }
  return sum;
}

class OverlapChecker {
 public:
  OverlapChecker(const ExportedSearch& search, const Side& theirs, const Side& ours, bool trusted,
                 FaultsHere& faults)
      : search_(search),
        theirs_(theirs),
        ours_(ours),
        trusted_(trusted),
        faults_(faults),
        lo_(std::max(theirs.search.scope().lo, ours.search.scope().lo)),
        hi_(std::min(theirs.searched_to, ours.searched_to)) {}

  void CompareRecords() const {
    if (const auto lacked = theirs_.FindLackedRecord(StairsOf(ours_.ledger, ours_.search))) {
      EvidenceLacks("record", lacked->n);
    }
    for (const auto& known : {StairsOf(theirs_.ledger, theirs_.search), search_.known_starts}) {
      if (const auto lacked = ours_.FindLackedRecord(known)) LedgerLacks("record", lacked->n);
    }
  }

  void CompareClasses() const {
    if (!search_.question->SeeksClasses() || !ours_.search.question->SeeksClasses()) return;
    CompareStarts("class record", [&](const Side& side) {
      std::vector<Uint128> starts;
      for (const collatz::Stair& start : side.ledger.censuses.Least(side.search.id).Below(hi_)) {
        starts.push_back(start.n);
      }
      return starts;
    });
  }

  void CompareListings() const {
    const std::optional<uint32_t> their_delay = search_.question->ListedDelay();
    const std::optional<uint32_t> our_delay = ours_.search.question->ListedDelay();
    if (!their_delay || !our_delay || lo_ >= hi_) return;
    CompareStarts("start", [&](const Side& side) {
      std::set<Uint128> starts;
      side.ledger.findings.ForEachHit(side.search.id, [&](const HitRow& hit) {
        if (hit.n >= lo_ && hit.n < hi_ && hit.delays &&
            hit.delays->In(search_.scope().steps) >= std::max(*their_delay, *our_delay)) {
          starts.insert(hit.n);
        }
      });
      return starts;
    });
  }

  // Only equal plans have the same witnesses and checksums.
  void CompareBlock(const collatz::FrozenPlan& frozen) const {
    const std::optional<BlockRow> ours = FindBlock(ours_.ledger, ours_.search, frozen.plan);
    const auto theirs = ours ? FindBlock(theirs_.ledger, theirs_.search, frozen.plan) : ours;
    if (!theirs) return;
    if (HasChecksum(frozen.plan)) CompareSums(*theirs, *ours);
    if (!frozen.plan.lists_witnesses || !collatz::LoadPlan(ours_.ledger, ours->id).lists_witnesses)
      return;
    for (const Span& span : theirs_.ledger.coverage.Within(theirs->id, theirs->tasks)) {
      for (const Span& shared : ours_.ledger.coverage.Within(ours->id, span.tasks)) {
        if (span.done() && shared.done()) CompareWitnesses(frozen, *span.lease, shared);
      }
    }
  }

 private:
  // The start is true whatever has become of the campaign that has it, so cancelling is no cure.
  [[noreturn]] void EvidenceLacks(const char* what, Uint128 n) const {
    throw Failure(absl::DataLossError(
        DescribeDisagreement(search_, ours_.search.id,
                             absl::StrFormat("the evidence lacks the %s %s", what, ToDecimal(n)))));
  }

  void LedgerLacks(const char* what, Uint128 n) const {
    DisagreeUnlessCancelled(absl::StrFormat("this ledger lacks the %s %s", what, ToDecimal(n)));
    faults_.emplace(ours_.search.id, n);
  }

  void DisagreeUnlessCancelled(const std::string& how) const {
    if (!IsCancelled(ours_.ledger, ours_.search.id)) Disagree(search_, ours_.search.id, how);
  }

  // `starts_of` gives a side's starts, ascending.
  void CompareStarts(const char* what, const auto& starts_of) const {
    const auto ours = starts_of(ours_);
    std::vector<Uint128> odd;
    std::ranges::set_symmetric_difference(starts_of(theirs_), ours, std::back_inserter(odd));
    if (odd.empty()) return;
    if (std::ranges::count(ours, odd.front()) > 0) EvidenceLacks(what, odd.front());
    LedgerLacks(what, odd.front());
  }

  void CompareWitnesses(const collatz::FrozenPlan& frozen, LeaseId their_lease,
                        const Span& shared) const {
    const LeaseRow theirs = theirs_.ledger.leases.Load(their_lease);
    const LeaseRow ours = ours_.ledger.leases.Load(*shared.lease);
    const uint32_t steps = std::max(theirs.witness_steps, ours.witness_steps);
    CompareStarts("witness", [&](const Side& side) {
      const LeaseRow& lease = &side == &ours_ ? ours : theirs;
      std::vector<Uint128> witnesses = side.ledger.findings.WitnessesOf(lease.origin);
      std::erase_if(witnesses, [&](Uint128 n) {
        return !frozen.Holds(shared.tasks, n) ||
               (lease.witness_steps < steps && !IsWitness(frozen, n, steps));
      });
      return witnesses;
    });
  }

  void CompareSums(const BlockRow& their_block, const BlockRow& our_block) const {
    const std::optional<CountedSum> theirs = SumOfBlock(theirs_.ledger, their_block);
    const std::optional<CountedSum> ours = SumOfBlock(ours_.ledger, our_block);
    if (!theirs || !ours || theirs == ours) return;
    DisagreeUnlessCancelled("the checksums differ in the block from " +
                            ToDecimal(our_block.position));
    // A checksum proves nothing, so a stranger's takes no work back.
    if (trusted_) faults_.emplace(ours_.search.id, our_block.position);
  }

  const ExportedSearch& search_;
  const Side& theirs_;
  const Side& ours_;
  const bool trusted_;
  FaultsHere& faults_;
  const Uint128 lo_;  // Both have searched from here to hi_.
  const Uint128 hi_;
};

// A table that a user brought is an assumption which the search may not need.
bool CanStandFor(const collatz::RangeSearch& ours, const collatz::RangeSearch& theirs) {
  return ours.question->Key() == theirs.question->Key() && ours.scope().lo <= theirs.scope().lo &&
         (!ours.HasGap() || theirs.HasGap()) &&
         (!ours.job.has_published() || theirs.job.has_published());
}

bool HasTasksOf(const Ledger& ledger, const collatz::RangeSearch& ours, const ExportedBlock& block,
                bool trusted) {
  const std::optional<BlockRow> row = FindBlock(ledger, ours, block.plan());
  // Nobody audits a cancelled campaign.
  const bool is_cancelled = IsCancelled(ledger, ours.id);
  return row && std::ranges::all_of(block.done, [&](const Span& span) {
           const bool must_be_verified =
               is_cancelled || (trusted && span.state >= SpanState::kVerified);
           const SpanState least = must_be_verified ? SpanState::kVerified : SpanState::kReported;
           return std::ranges::all_of(ledger.coverage.Within(row->id, span.tasks),
                                      [&](const Span& here) { return here.state >= least; });
         });
}

// Our block that has some of the same computations as theirs.
std::optional<BlockRow> FindSameRun(const Ledger& ledger, const collatz::RangeSearch& ours,
                                    const Side& theirs, const BlockRow& block) {
  if (block.position >= ours.planned_to || !AskTheSame(ours, theirs.search)) return std::nullopt;
  const std::optional<BlockId> id = ledger.coverage.LastBlockBelow(ours.id, block.position + 1);
  if (!id || !collatz::ShareARun(ledger, *id, theirs.ledger, block.id)) return std::nullopt;
  return ledger.coverage.Load(*id);
}

std::vector<BlockRow> BlocksOf(const Side& side) {
  return LoadEach(side.ledger.coverage, side.ledger.coverage.BlocksAbove(side.search.id, 0));
}

}  // namespace

std::optional<collatz::ScoredStart> Side::FindLackedRecord(
    const std::vector<collatz::ScoredStart>& starts) const {
  // Above a gap, the rules may pass over a record for a smaller start that nobody knows.
  return FindRefutation(starts, StairsOf(ledger, search),
                        search.HasGap() ? search.basis.frontier : searched_to);
}

FaultsHere CompareOverlaps(const Ledger& ledger, const Side& theirs, const ExportedSearch& search,
                           bool trusted) {
  FaultsHere faults;
  for (const collatz::RangeSearch& here : collatz::AllSearches(ledger)) {
    if (here.quantity() != theirs.search.quantity() || here.question->ChosenTasks()) continue;
    const Side ours{ledger, here, SearchedTo(ledger, here)};
    const OverlapChecker checker(search, theirs, ours, trusted, faults);
    checker.CompareRecords();
    checker.CompareClasses();
    checker.CompareListings();
    for (const ExportedBlock& block : search.blocks) checker.CompareBlock(*block.frozen);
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

bool HasNewRun(const Ledger& ledger, const Side& theirs) {
  const std::vector<collatz::RangeSearch> searches = collatz::AllSearches(ledger);
  return std::ranges::any_of(BlocksOf(theirs), [&](const BlockRow& block) {
    const auto has_it = [&](const collatz::RangeSearch& ours) {
      const std::optional<BlockRow> here = FindSameRun(ledger, ours, theirs, block);
      return here && here->tasks_unverified == 0;
    };
    return block.tasks_unverified == 0 && std::ranges::none_of(searches, has_it);
  });
}

void AddRepeats(Ledger& ledger, CampaignId entered, Uint128 searched_to) {
  const collatz::RangeSearch search = collatz::LoadSearch(ledger, entered);
  for (const collatz::RangeSearch& other : collatz::AllSearches(ledger)) {
    const Uint128 compared_to = std::min(searched_to, SearchedTo(ledger, other));
    // A cancelled campaign may disagree.
    if (other.id != entered && AskTheSame(search, other) && !IsCancelled(ledger, other.id) &&
        compared_to > std::max(search.scope().lo, other.scope().lo)) {
      ledger.repeats.Add(entered, other.id, compared_to);
    }
  }
}

std::optional<Equivalent> FindEquivalent(const Ledger& ledger, const ExportedSearch& search,
                                         const Side& theirs, bool trusted) {
  std::optional<Equivalent> best;
  for (const collatz::RangeSearch& ours : collatz::AllSearches(ledger)) {
    if (!CanStandFor(ours, theirs.search)) continue;
    const bool is_verified =
        !IsCancelled(ledger, ours.id) && VerifiedTo(ledger, ours) >= search.scope().hi;
    const auto is_here = [&](const ExportedBlock& block) {
      return HasTasksOf(ledger, ours, block, trusted);
    };
    if ((!is_verified && !std::ranges::all_of(search.blocks, is_here)) ||
        collatz::Certainty(ledger, ours).refutation()) {
      continue;
    }
    const bool is_same_run = FindSameRun(ledger, ours, theirs, BlocksOf(theirs).back()).has_value();
    if (best && !is_same_run) continue;
    const LeaseNotes first = ledger.leases.LoadNotes(ledger.leases.OfCampaign(ours.id).front());
    best = {ours.id, is_same_run, first.note == kImportedNote, is_verified};
  }
  return best;
}

bool IsCancelled(const Ledger& ledger, CampaignId campaign) {
  const CampaignRow row = ledger.campaigns.Load(campaign);
  return row.state == CampaignState::kCancelled ||
         ledger.campaigns.Load(row.head).state == CampaignState::kCancelled;
}

void Disagree(const ExportedSearch& search, CampaignId ours, const std::string& how) {
  throw Failure(absl::DataLossError(
      absl::StrFormat("%s. If the fault is here, `hailstone cancel %d` lets the import go ahead",
                      DescribeDisagreement(search, ours, how), ours.value)));
}

}  // namespace hailstone::importing
