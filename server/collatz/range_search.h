// A Collatz campaign: its question, how far it has come, and the records that it knows.
#pragma once

#include <memory>
#include <vector>

#include "common/questions/question.h"
#include "server/ledger/ledger.h"

namespace hailstone::collatz {

struct RangeSearch : SearchRow {
  v1::CollatzJob job;
  std::shared_ptr<const Question> question;

  const Scope& scope() const { return question->scope(); }
  Quantity quantity() const { return scope().quantity(); }
  bool IsCensus() const { return scope().engine == Engine::kCensus; }
  // As it was submitted. Other searches may have covered the gap since.
  bool HasGap() const { return question->LeansOnRecords() && basis.frontier < scope().lo; }
};

// Refuses an unknown id as bad input.
RangeSearch LoadSearch(const Ledger& ledger, CampaignId campaign);
std::vector<RangeSearch> AllSearches(const Ledger& ledger);

// Where the whole search ends, of which the campaign may be a stage.
Uint128 EndOfHead(const Ledger& ledger, CampaignId campaign);

// Below this, all the tasks that it asks for are reported.
Uint128 BlocksSearchedTo(const Ledger& ledger, const SearchRow& search);
// The same, or verified, and a census's walk is done too.
Uint128 SearchedTo(const Ledger& ledger, const SearchRow& search);
Uint128 VerifiedTo(const Ledger& ledger, const SearchRow& search);

// The basis and the campaign's own hits below `limit`, less those that a smaller one matches.
std::vector<ScoredStart> StairsOf(const Ledger& ledger, const SearchRow& search,
                                  Uint128 limit = kStartLimit);

// What a block from `lo` may lean on.
RecordsBelow KnownBelow(const Ledger& ledger, const RangeSearch& search, Uint128 lo);

// Returns whether the hit beats every smaller one of the campaign.
bool AddStair(Ledger& ledger, CampaignId campaign, const ScoredStart& hit);

}  // namespace hailstone::collatz
