#include "server/verify/walk_check.h"

#include "absl/strings/str_format.h"
#include "common/census/tree.h"
#include "common/census/walk_sizes.h"
#include "server/collatz/census_campaign.h"

namespace hailstone {
namespace collatz {
namespace {

struct WalkToRepeat {
  RangeSearch search;
  Census census;  // Up to the frontier, since the stored walk may be unfinished above it.
  LeastStarts least;
  std::vector<Stair> hits = {};
};

std::vector<WalkToRepeat> ReadWalks(const Ledger& ledger) {
  std::vector<WalkToRepeat> walks;
  for (const RangeSearch& search : AllSearches(ledger)) {
    const std::optional<CensusRow> row = ledger.censuses.Load(search.id);
    const Uint128 end = SearchedTo(ledger, search);
    if (!row || end <= row->census.curve.Floor()) continue;
    walks.push_back({search, row->census.Below(end), ledger.censuses.Least(search.id)});
    ledger.findings.ForEachHit(search.id, [&](const HitRow& hit) {
      if (hit.delays) walks.back().hits.push_back({hit.n, hit.delays->In(row->census.steps)});
    });
  }
  return walks;
}

// Empty if the repeat gives the stored answer.
std::string RepeatWalk(const WalkToRepeat& stored, const WholeWalk& walk) {
  const Band band(stored.census);
  SmallStarts small(band);
  small.bases.merge(BasesOf(band, stored.hits));
  const WalkPlan plan{stored.census,
                      {small.bases.begin(), small.bases.end()},
                      SoughtBounds(band, {}, stored.least)};
  OrFail(walk(stored.search.id.value, plan, [&](Uint128 n) {
    small.least.Add({n, DelaysOf(n, kDefaultStepBudget).value().In(stored.census.steps)});
  }));
  const std::vector<Stair> again = AnswerAmong(stored.search, small.least, stored.census.reach);
  const std::vector<Stair> answer = AnswerAmong(stored.search, stored.least, stored.census.reach);
  const auto [found, held] = std::ranges::mismatch(again, answer);
  if (found == again.end() && held == answer.end()) return "";
  const bool is_beaten = held == answer.end() || (found != again.end() && found->n < held->n);
  return absl::StrFormat("campaign %d: a repeat of the whole walk %s %s", stored.search.id.value,
                         is_beaten ? "beats the answer with" : "does not come to the record",
                         ToDecimal(is_beaten ? found->n : held->n));
}

}  // namespace
}  // namespace collatz

absl::StatusOr<std::vector<std::string>> RepeatWalks(const std::filesystem::path& path,
                                                     const WholeWalk& walk) {
  return Catching([&]() -> absl::StatusOr<std::vector<std::string>> {
    std::vector<collatz::WalkToRepeat> walks;
    {
      Ledger ledger(path, AccessMode::kRead);
      RETURN_IF_ERROR(
          ledger.transactions.Run(/*writes=*/false, [&] { walks = collatz::ReadWalks(ledger); }));
    }
    std::vector<std::string> problems;
    for (const collatz::WalkToRepeat& stored : walks) {
      std::string problem = collatz::RepeatWalk(stored, walk);
      if (!problem.empty()) problems.push_back(std::move(problem));
    }
    return problems;
  });
}

}  // namespace hailstone
