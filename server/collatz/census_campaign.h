// The course of a census: its curve is chosen, its blocks and its walk go on side by side, and each
// block that both are done with is settled, which puts its records among the hits.
#pragma once

#include <memory>

#include "server/collatz/range_search.h"
#include "server/core/planner.h"

namespace hailstone::collatz {

// Begins the walk afresh, with a reach that serves the starts below `end`.
void StartWalk(Context& context, CampaignId campaign, const Census& census, Uint128 settled_to,
               Uint128 end);

// The end of the blocks that are searched, and that no part of the walk holds.
Uint128 ReadyTo(const Ledger& ledger, const SearchRow& search);

// Settles the blocks that are ready. Where their results show the curve too high, or work lost,
// it has them searched again instead.
Suspicions SettleCensus(Context& context, const RangeSearch& search);

// FindExamples for the census's reach, kept for the next call.
std::shared_ptr<const LeastStarts> ExamplesOf(Context& context, const Census& census);

// Those of the least starts below `end` that the answer is made of.
std::vector<Stair> AnswerAmong(const RangeSearch& search, const LeastStarts& least, Uint128 end);

// An example below `end` that the curve promises to find, and that beats the least start found.
std::optional<Stair> FindLostExample(const Curve& curve, const LeastStarts& examples,
                                     const LeastStarts& least, Uint128 end);

// False if the walk has bettered the settled answer, which proves that work was lost. That work is
// then redone, once the audits below are.
bool CheckSettledAnswer(Context& context, const RangeSearch& search);

}  // namespace hailstone::collatz
