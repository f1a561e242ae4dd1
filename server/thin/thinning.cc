#include "server/thin/thinning.h"

#include <algorithm>
#include <set>
#include <span>
#include <vector>

#include "server/collatz/witnesses.h"

namespace hailstone {
namespace {

// A coordinator's workers wait for each transaction.
constexpr size_t kLeasesPerTransaction = 100;

struct BlockToThin {
  std::shared_ptr<const collatz::FrozenPlan> frozen;
  std::vector<LeaseId> leases;  // Empty if it is to be left as it is.
  uint32_t witness_steps = 0;
};

BlockToThin SurveyBlock(const Ledger& ledger, ResultCache& cache, BlockId id) {
  const BlockRow block = ledger.coverage.Load(id);
  if (block.tasks_unverified > 0) return {};
  const auto frozen = collatz::FrozenPlanOf(ledger, cache, id);
  if (!frozen->plan.lists_witnesses) return {};
  std::set<LeaseId> leases;
  double seconds = 0;
  for (const Span& span : ledger.coverage.Within(id, block.tasks)) {
    if (!leases.insert(*span.lease).second) continue;
    seconds += ledger.leases.Load(*span.lease).working_seconds;
    for (const AuditId audit : ledger.audits.OfTarget(*span.lease, AuditState::kAgreed)) {
      for (const LeaseRow& piece : ledger.leases.PiecesOf(audit)) leases.insert(piece.id);
    }
  }
  // Imported work does not say how long it took.
  if (seconds == 0) return {};
  const Policy usual;
  const double long_leases = 1000 * seconds / static_cast<double>(usual.longest_lease_ms);
  return {frozen,
          {leases.begin(), leases.end()},
          ChooseWitnessSteps(*frozen, block.WorkOf(block.tasks),
                             usual.witnesses_per_lease * std::max(long_leases, 1.0))};
}

void ThinLease(Ledger& ledger, const BlockToThin& block, LeaseId id, ThinningSummary& summary) {
  const LeaseRow lease = ledger.leases.Load(id);
  // The rest of an unfinished lease may yet be reported, with the witnesses of its own step.
  const bool is_whole = lease.id == lease.origin && lease.remainder().empty() && !lease.active();
  if (!is_whole || lease.witness_steps >= block.witness_steps) return;
  std::vector<Uint128> excess = ledger.findings.WitnessesOf(id);
  // A false one stays for `verify` to find.
  std::erase_if(excess, [&](Uint128 n) {
    return IsWitness(*block.frozen, n, block.witness_steps) ||
           !IsWitness(*block.frozen, n, lease.witness_steps);
  });
  ledger.findings.RemoveWitnesses(lease, excess);
  ledger.leases.SetWitnessSteps(id, block.witness_steps);
  ++summary.leases;
  summary.witnesses_dropped += std::ssize(excess);
}

std::vector<BlockId> BlocksOf(const Ledger& ledger) {
  if (ledger.leases.PendingReview()) {
    throw Failure(absl::FailedPreconditionError(
        "an earlier version wrote this ledger: let `serve` or `search` check its work first"));
  }
  std::vector<BlockId> blocks;
  for (const CampaignId campaign : ledger.searches.All()) {
    std::ranges::copy(ledger.coverage.BlocksAbove(campaign, 0), std::back_inserter(blocks));
  }
  return blocks;
}

}  // namespace

absl::StatusOr<ThinningSummary> ThinWitnesses(const std::filesystem::path& ledger) {
  return Catching([&]() -> absl::StatusOr<ThinningSummary> {
    Ledger opened(ledger, AccessMode::kWrite);
    ResultCache cache;
    ThinningSummary summary;
    for (const BlockId id : BlocksOf(opened)) {
      BlockToThin block;
      RETURN_IF_ERROR(opened.transactions.Run(/*writes=*/false,
                                              [&] { block = SurveyBlock(opened, cache, id); }));
      for (std::span<const LeaseId> rest = block.leases; !rest.empty();) {
        const auto batch = rest.first(std::min(rest.size(), kLeasesPerTransaction));
        RETURN_IF_ERROR(opened.transactions.Run(/*writes=*/true, [&] {
          for (const LeaseId lease : batch) ThinLease(opened, block, lease, summary);
        }));
        rest = rest.subspan(batch.size());
      }
    }
    return summary;
  });
}

}  // namespace hailstone
