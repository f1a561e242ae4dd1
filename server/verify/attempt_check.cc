#include <algorithm>

#include "absl/strings/str_format.h"
#include "common/text.h"
#include "server/collatz/blocks.h"
#include "server/collatz/findings.h"
#include "server/collatz/omissions.h"
#include "server/collatz/plausibility.h"
#include "server/collatz/walk_findings.h"
#include "server/collatz/witnesses.h"
#include "server/verify/search_checks.h"

namespace hailstone::collatz {
namespace {

void CheckWitnesses(const Ledger& ledger, const FrozenPlan& frozen, const LeaseRow& lease,
                    const std::vector<ScoredStart>& stairs, const Complaint& complain) {
  const Plan& plan = frozen.plan;
  const std::vector<Uint128> witnesses = ledger.findings.WitnessesOf(lease.id);
  for (const Uint128 n : witnesses) {
    if (!plan.lists_witnesses || n < plan.lo || n >= plan.hi ||
        !IsWitness(frozen, n, lease.witness_steps)) {
      return complain("it has the false witness " + ToDecimal(n));
    }
  }
  const std::vector<HitRow> owed = HitsAmong(frozen, witnesses);
  if (owed.empty()) return;
  const std::vector<HitRow> stored = ledger.findings.HitsOf(lease.id);
  for (const HitRow& hit : owed) {
    // A record search need not keep a hit that a smaller one matches.
    const bool matched = plan.records_only && hit.delays &&
                         Reaches(stairs, {hit.n, ScoreOf(QuantityOf(plan), hit.n, *hit.delays)});
    if (!matched && !std::ranges::binary_search(stored, hit.n, {}, &HitRow::n)) {
      complain("the hits lack the witness " + ToDecimal(hit.n));
    }
  }
}

bool IsConfirmedBy(const Ledger& ledger, const LeaseRow& target, AuditId audit,
                   const auto& find_omission) {
  const auto name_of = [&](const LeaseRow& lease) {
    return FoldedName(ledger.owners.Load(lease.owner).name);
  };
  const auto agrees = [&](const LeaseRow& piece) {
    return piece.block == target.block && name_of(piece) != name_of(target) &&
           !find_omission(piece, target) && !find_omission(target, piece);
  };
  const std::vector<LeaseRow> pieces = ledger.leases.PiecesOf(audit);
  return AddUpTo(pieces, target) && std::ranges::all_of(pieces, agrees);
}

}  // namespace

void CheckAttempts(const Ledger& ledger, CampaignId campaign, const Complaint& complain) {
  const std::vector<ScoredStart> stairs = StairsOf(ledger, ledger.searches.Load(campaign));
  ResultCache cache;
  ResultCache walk_blocks(8);
  CountEvidence total;
  for (const LeaseId id : ledger.leases.OfCampaign(campaign)) {
    const LeaseRow lease = ledger.leases.Load(id);
    const auto check_audits = [&](const auto& find_omission) {
      for (const AuditId audit : ledger.audits.OfTarget(id, AuditState::kAgreed)) {
        if (IsConfirmedBy(ledger, lease, audit, find_omission)) continue;
        complain(absl::StrFormat("audit %d does not confirm attempt %d", audit.value, id.value));
      }
    };
    if (const BlockRow block = ledger.coverage.Load(lease.block); block.is_walk) {
      if (lease.voided() || block.superseded) continue;
      if (const std::optional<std::string> fault = FindWalkFault(ledger, walk_blocks, lease)) {
        complain(absl::StrFormat("attempt %d is wrong: %s", id.value, *fault));
        continue;
      }
      check_audits([&](const LeaseRow& finder, const LeaseRow& suspect) {
        return FindWalkOmission(ledger, walk_blocks, finder, suspect);
      });
      continue;
    }
    const auto frozen = FrozenPlanOf(ledger, cache, lease.block);
    if (!FitsBlock(*frozen, lease)) {
      complain(absl::StrFormat("attempt %d does not fit its block", id.value));
      continue;
    }
    if (lease.id == lease.origin) CheckWitnesses(ledger, *frozen, lease, stairs, complain);
    if (lease.voided() || ledger.coverage.Load(lease.block).superseded) continue;
    if (const std::optional<std::string> fault = FindFault(ledger, *frozen, lease)) {
      complain(absl::StrFormat("attempt %d is wrong: %s", id.value, *fault));
    } else if (!lease.audit) {
      const CountEvidence count =
          WeighCount(*frozen, CountedIn(ledger, *frozen, lease, lease.reported));
      total.expected += count.expected;
      total.seen += count.seen;
    }
    check_audits([&](const LeaseRow& finder, const LeaseRow& suspect) {
      return FindOmission(ledger, *frozen, finder, suspect);
    });
  }
  if (IsImpossibleTotal(total)) {
    complain(absl::StrFormat("its attempts hold only %.0f%% of the witnesses due",
                             100 * total.seen / total.expected));
  }
}

bool FitsBlock(const FrozenPlan& frozen, const LeaseRow& attempt) {
  // Checksums that were taken at another step could pass no audit.
  const uint32_t last_step = frozen.rules->LastStep();
  const bool has_its_form =
      (frozen.plan.lists_witnesses ? attempt.witness_steps <= last_step + kMostHalvings
                                   : attempt.witness_steps == last_step) &&
      (HasChecksum(frozen.plan) || attempt.sum == CountedSum{});
  return has_its_form && attempt.reported.size() >= 0 &&
         BlockOf(*frozen.question, frozen.plan).tasks.Contains(attempt.reported);
}

bool AddUpTo(std::vector<LeaseRow> pieces, const LeaseRow& target) {
  std::ranges::sort(pieces, {}, [](const LeaseRow& piece) { return piece.reported.first; });
  int64_t next = target.reported.first;
  CountedSum sum;
  for (const LeaseRow& piece : pieces) {
    if (piece.reported.first != next) return false;
    next = piece.reported.end;
    sum = sum + piece.sum;
  }
  return next == target.reported.end && sum == target.sum;
}

}  // namespace hailstone::collatz
