#include "server/collatz/range_search.h"

#include <algorithm>
#include <utility>

#include "common/questions/questions.h"

namespace hailstone::collatz {

RangeSearch LoadSearch(const Ledger& ledger, CampaignId campaign) {
  SearchRow row = ledger.searches.Load(campaign);
  v1::CollatzJob job = ledger.campaigns.LoadJob(campaign).collatz();
  auto question = OrFail(ReadQuestion(job));
  return {std::move(row), std::move(job), std::move(question)};
}

std::vector<RangeSearch> AllSearches(const Ledger& ledger) {
  std::vector<RangeSearch> searches;
  for (const CampaignId id : ledger.searches.All()) searches.push_back(LoadSearch(ledger, id));
  return searches;
}

Uint128 EndOfHead(const Ledger& ledger, CampaignId campaign) {
  return LoadSearch(ledger, ledger.campaigns.Load(campaign).head).scope().hi;
}

Uint128 BlocksSearchedTo(const Ledger& ledger, const SearchRow& search) {
  const std::optional<BlockRow> lowest = ledger.coverage.LowestUnsearchedRange(search.id);
  return lowest ? lowest->position : search.planned_to;
}

Uint128 SearchedTo(const Ledger& ledger, const SearchRow& search) {
  const std::optional<BlockRow> lowest = ledger.coverage.LowestUnsearched(search.id);
  return std::min(lowest ? lowest->position : search.planned_to,
                  ledger.censuses.SettledTo(search.id).value_or(kStartLimit));
}

Uint128 VerifiedTo(const Ledger& ledger, const SearchRow& search) {
  const std::optional<BlockRow> lowest = ledger.coverage.LowestUnverified(search.id);
  return std::min(lowest ? lowest->position : search.planned_to,
                  ledger.censuses.SettledTo(search.id).value_or(kStartLimit));
}

std::vector<ScoredStart> StairsOf(const Ledger& ledger, const SearchRow& search, Uint128 limit) {
  const Basis& basis = search.basis;
  // Read afresh, so that a correction to that campaign reaches this one.
  std::vector<ScoredStart> stairs =
      basis.campaign ? ledger.stairs.OfCampaign(*basis.campaign, basis.frontier) : basis.published;
  std::erase_if(stairs, [&](const ScoredStart& stair) { return stair.n >= limit; });
  for (const ScoredStart& stair : ledger.stairs.OfCampaign(search.id, limit)) {
    if (stairs.empty() || stair.score > stairs.back().score) stairs.push_back(stair);
  }
  return stairs;
}

RecordsBelow KnownBelow(const Ledger& ledger, const RangeSearch& search, Uint128 lo) {
  RecordsBelow known{
      StairsOf(ledger, search, lo),
      search.HasGap() ? search.basis.frontier : std::min(SearchedTo(ledger, search), lo),
      search.HasGap()};
  if (auto row = ledger.censuses.Load(search.id)) known.census = std::move(row->census);
  return known;
}

bool AddStair(Ledger& ledger, CampaignId campaign, const ScoredStart& hit) {
  // The plan's threshold may date from before a correction to the basis.
  const Basis basis = ledger.searches.Load(campaign).basis;
  if (basis.campaign && Reaches(ledger.stairs.OfCampaign(*basis.campaign, basis.frontier), hit)) {
    return false;
  }
  return ledger.stairs.Add(campaign, hit);
}

}  // namespace hailstone::collatz
