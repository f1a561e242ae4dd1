#include "server/verify/ledger_check.h"

#include "server/ledger/invariants.h"
#include "server/verify/census_check.h"
#include "server/verify/search_check.h"

namespace hailstone {
namespace {

constexpr size_t kMaxProblems = 100;

}  // namespace

absl::StatusOr<LedgerCheck> CheckLedger(const std::filesystem::path& path) {
  return Catching([&]() -> absl::StatusOr<LedgerCheck> {
    Ledger ledger(path, AccessMode::kRead);
    LedgerCheck check;
    const auto complain = [&](std::string problem) {
      if (check.problems.size() < kMaxProblems) check.problems.push_back(std::move(problem));
    };
    RETURN_IF_ERROR(ledger.transactions.Run(/*writes=*/false, [&] {
      const Invariants invariants(ledger);
      invariants.Check(complain);
      for (const CampaignId campaign : ledger.searches.All()) {
        collatz::CheckSearch(ledger, campaign, complain);
        collatz::CheckCensus(ledger, campaign, complain);
      }
      const RowCounts rows = invariants.CountRows();
      check.blocks = rows.blocks;
      check.spans = rows.spans;
      check.hits = rows.hits;
      check.witnesses = rows.witnesses;
      check.awaits_review = ledger.leases.PendingReview().has_value();
    }));
    return check;
  });
}

}  // namespace hailstone
