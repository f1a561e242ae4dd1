// A curve is steep only below the end that it was planned for, and the bounded engine is slow far
// out. So the quickest way on is often a fresh census from 1. That is a stage: a campaign of its
// own, which carries on the search of its head. The head and its stages are the search's parts.
// Only the last plans blocks, and the search has come as far as the furthest.
#pragma once

#include <optional>
#include <vector>

#include "common/questions/forecast.h"
#include "server/collatz/range_search.h"
#include "server/core/context.h"

namespace hailstone::collatz {

// The head comes first.
std::vector<RangeSearch> PartsOf(const Ledger& ledger, const RangeSearch& head);

// Where its own blocks are to end.
Uint128 OwnEnd(const Ledger& ledger, const RangeSearch& part);

// The way to the search's end, or to that of its next stage.
struct Course {
  Uint128 to = 0;
  bool is_new_stage = false;  // Or else the last part goes on.
  std::optional<Census> census = {};
};

// The quickest. No stage need end below `wanted_from`. It changes nothing, so a head that is not in
// the ledger serves too.
Course ChooseCourse(const Context& context, const RangeSearch& head, Uint128 wanted_from = 1);

// For the blocks from where the course sets out. The second adds what is left of its walk.
Forecast ForecastOf(const Ledger& ledger, const RangeSearch& last, const Course& course);
double YardstickSecondsOf(const Ledger& ledger, const RangeSearch& last, const Course& course);

// Chooses the course and sets out on it. Call it whenever the head's end has changed.
void FollowCourse(Context& context, CampaignId head, Uint128 wanted_from = 1);

// Whether the search may plan a block of its own. A head whose last part has handed out all its
// work gets its next stage instead.
bool PrepareNextBlock(Context& context, const RangeSearch& search);

// Whether all the blocks that the search will need are planned, and its stages are done.
bool IsPlannedToItsEnd(const Ledger& ledger, CampaignId campaign);

// The least start on which a stage's answer below `end` differs from what an earlier part verified.
struct Disagreement {
  Stair start;
  CampaignId lacked_by;
};
std::optional<Disagreement> CompareWithEarlierParts(const Ledger& ledger, const RangeSearch& stage,
                                                    const LeastStarts& least, Uint128 end);

}  // namespace hailstone::collatz
