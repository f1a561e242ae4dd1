#include "server/collatz/stages.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "common/collatz/codec.h"
#include "common/collatz/plan_cost.h"
#include "common/presentation/campaign_text.h"
#include "common/questions/questions.h"
#include "server/campaigns/campaigns.h"
#include "server/collatz/census_campaign.h"
#include "server/collatz/submission.h"

namespace hailstone::collatz {
namespace {

// No engine is this many times as slow as the census, so a shorter range is not worth a forecast.
constexpr Uint128 kMostGainOfACensus = 100'000;
// The forecasts are no better than this, and a new stage shows nothing new for a while.
constexpr double kLeastGainOfAStage = 1.05;

v1::CollatzJob StageJob(const v1::CollatzJob& head, Uint128 to) {
  v1::CollatzJob job;
  job.set_from("1");
  job.set_to(ToDecimal(to));
  job.set_steps(head.steps());
  job.set_find(head.find());
  job.set_engine(v1::ENGINE_CENSUS);
  return job;
}

bool HasCurvedBlocks(const RangeSearch& part, const std::optional<CensusRow>& row) {
  return row && part.planned_to > row->census.curve.Floor();
}

Census FreshCensus(const Context& context, const RangeSearch& part, Uint128 to) {
  return ChooseCensus({part.scope().steps, {}, 0, to}, part.question->SeeksClasses(),
                      context.policy.curve);
}

// The blocks that there are keep their part of the curve.
Census ContinuedCensus(const Context& context, const RangeSearch& part, Census census, Uint128 to) {
  if (census.reach >= to) return census;
  census.curve = census.curve.Through(part.planned_to);
  census.reach = to;
  return ChooseCensus(census, part.question->SeeksClasses(), context.policy.curve);
}

void AddStage(Context& context, const RangeSearch& head, const Course& course) {
  Ledger& ledger = context.ledger;
  const CampaignRow row = ledger.campaigns.Load(head.id);
  v1::Job job;
  *job.mutable_collatz() = StageJob(head.job, course.to);
  const CampaignId id = ledger.campaigns.AddStage(head.id, job, static_cast<double>(course.to - 1),
                                                  context.clock.wall_seconds());
  ledger.searches.Add(id, *OrFail(ReadQuestion(job.collatz())), job.collatz(), {});
  StartWalk(context, id, *course.census, 1, 2);
  context.Tell({.kind = EventKind::kCampaign,
                .message = absl::StrFormat(
                    "campaign %d goes on by a census from 1 to %s, which is the quickest way",
                    row.id.value, CompactNumber(ToDecimal(course.to))),
                .campaign = head.id});
}

}  // namespace

std::vector<RangeSearch> PartsOf(const Ledger& ledger, const RangeSearch& head) {
  std::vector<RangeSearch> parts = {head};
  for (const CampaignId id : ledger.campaigns.StagesOf(head.id)) {
    parts.push_back(LoadSearch(ledger, id));
  }
  return parts;
}

Uint128 OwnEnd(const Ledger& ledger, const RangeSearch& part) {
  const std::optional<CensusRow> row = ledger.censuses.Load(part.id);
  return row ? std::min(row->census.reach, part.scope().hi) : part.scope().hi;
}

Course ChooseCourse(const Context& context, const RangeSearch& head, Uint128 wanted_from) {
  const Ledger& ledger = context.ledger;
  const CurveOptions& options = context.policy.curve;
  const RangeSearch last = PartsOf(ledger, head).back();
  const std::optional<CensusRow> row = ledger.censuses.Load(last.id);
  const Uint128 goal = head.scope().hi;
  const bool is_within_a_stage = row && last.planned_to < row->census.reach && goal > kLongestStage;
  const Uint128 to = is_within_a_stage
                         ? std::min(row->census.reach, goal)
                         : StageEnd(std::max(last.planned_to, wanted_from), goal, options);
  if (last.IsCensus() && !HasCurvedBlocks(last, row)) {
    return {to, false, FreshCensus(context, last, to)};
  }
  if (!last.IsCensus() && (!IsEngineOpen(last.job) || last.planned_to >= kLongestStage)) {
    return {goal};
  }
  const auto fresh = [&] { return Course{to, true, FreshCensus(context, last, to)}; };
  if (to < goal && !is_within_a_stage) return fresh();

  Course onward{to};
  if (row) onward.census = ContinuedCensus(context, last, row->census, to);
  if (static_cast<double>(to) < context.policy.least_new_stage ||
      to - last.planned_to < to / kMostGainOfACensus) {
    return onward;
  }
  const Course anew = fresh();
  const bool pays = kLeastGainOfAStage * YardstickSecondsOf(ledger, last, anew) <
                    YardstickSecondsOf(ledger, last, onward);
  return pays ? anew : onward;
}

Forecast ForecastOf(const Ledger& ledger, const RangeSearch& last, const Course& course) {
  if (course.census) {
    return {*OrFail(ReadQuestion(StageJob(last.job, course.to))),
            {.stairs = {}, .census = course.census},
            1,
            course.to};
  }
  return {*last.question, KnownBelow(ledger, last, last.planned_to), last.scope().lo, course.to};
}

double YardstickSecondsOf(const Ledger& ledger, const RangeSearch& last, const Course& course) {
  const double seconds = ForecastOf(ledger, last, course)
                             .SecondsFor(course.is_new_stage ? 1 : last.planned_to, course.to);
  if (!course.census) return seconds;
  const std::optional<CensusRow> row = ledger.censuses.Load(last.id);
  const bool is_under_way = !course.is_new_stage && row && row->Walked() == *course.census;
  return seconds + std::fdim(EstimateForks(*course.census), is_under_way ? row->forks : 0) /
                       kYardstickForksPerSecond;
}

void FollowCourse(Context& context, CampaignId head_id, Uint128 wanted_from) {
  Ledger& ledger = context.ledger;
  const RangeSearch head = LoadSearch(ledger, head_id);
  std::vector<RangeSearch> parts = PartsOf(ledger, head);
  // An open end may have been closed where the stage before the last ends.
  if (parts.size() > 1 && parts[parts.size() - 2].planned_to >= head.scope().hi) {
    return ledger.campaigns.SetState(ledger.campaigns.Load(parts.back().id),
                                     CampaignState::kCancelled);
  }
  const RangeSearch& last = parts.back();
  const Course course = ChooseCourse(context, head, wanted_from);
  if (last.id != head.id) {
    StoreEnd(ledger, last, ToDecimal(course.is_new_stage ? last.planned_to : course.to));
  }
  const std::optional<CensusRow> row = ledger.censuses.Load(last.id);
  if (course.is_new_stage) {
    AddStage(context, head, course);
  } else if (course.census && (!row || row->census != *course.census)) {
    const Uint128 settled_to = row ? row->settled_to : 1;
    StartWalk(context, last.id, *course.census, settled_to, settled_to + 1);
  }
  if (last.id != head.id) campaigns::Refresh(context, last.id);
}

bool PrepareNextBlock(Context& context, const RangeSearch& search) {
  const Ledger& ledger = context.ledger;
  const std::vector<RangeSearch> parts = PartsOf(ledger, search);
  const RangeSearch& last = parts.back();
  if (context.IsBeyondFocus(last.planned_to)) return false;
  const Uint128 end = OwnEnd(ledger, last);
  const bool is_handed_out =
      last.planned_to >= end &&
      !ledger.coverage.FindOpen(last.id, std::nullopt, [](const OpenSpan&) { return true; });
  // A stored census may be on a curve that was continued, which is slower than starting again.
  const bool may_be_slow =
      parts.size() == 1 && static_cast<double>(last.planned_to) >= context.policy.least_new_stage;
  if (end < search.scope().hi && (is_handed_out || (may_be_slow && last.planned_to < end))) {
    FollowCourse(context, search.id);
  }
  return ledger.campaigns.StagesOf(search.id).empty() && search.planned_to < OwnEnd(ledger, search);
}

bool IsPlannedToItsEnd(const Ledger& ledger, CampaignId campaign) {
  const std::vector<CampaignId> stages = ledger.campaigns.StagesOf(campaign);
  if (stages.empty()) return ledger.searches.IsWhollyPlanned(campaign);
  return ledger.campaigns.Load(stages.back()).state == CampaignState::kDone &&
         ledger.searches.Load(stages.back()).planned_to >= LoadSearch(ledger, campaign).scope().hi;
}

std::optional<Disagreement> CompareWithEarlierParts(const Ledger& ledger, const RangeSearch& stage,
                                                    const LeastStarts& least, Uint128 end) {
  const CampaignId head = ledger.campaigns.Load(stage.id).head;
  if (head == stage.id) return std::nullopt;
  // The one that has verified most has been compared with the others.
  std::vector<RangeSearch> parts = PartsOf(ledger, LoadSearch(ledger, head));
  std::erase_if(parts, [&](const RangeSearch& part) { return part.id >= stage.id; });
  const RangeSearch& earlier = *std::ranges::max_element(
      parts, {}, [&](const RangeSearch& part) { return VerifiedTo(ledger, part); });
  // Above a gap, its finds were only candidates.
  if (earlier.HasGap()) return std::nullopt;
  end = std::min(end, VerifiedTo(ledger, earlier));
  std::vector<Stair> ours = AnswerAmong(stage, least, end);
  std::vector<Stair> theirs = earlier.IsCensus()
                                  ? AnswerAmong(earlier, ledger.censuses.Least(earlier.id), end)
                                  : AsStairs(StairsOf(ledger, earlier, end));
  for (auto* answer : {&ours, &theirs}) {
    std::erase_if(*answer, [&](const Stair& start) { return start.n < earlier.scope().lo; });
  }
  const auto [our, their] = std::ranges::mismatch(ours, theirs);
  if (our == ours.end() && their == theirs.end()) return std::nullopt;
  const bool we_lack = our == ours.end() || (their != theirs.end() && their->n < our->n);
  return we_lack ? Disagreement{*their, stage.id} : Disagreement{*our, earlier.id};
}

}  // namespace hailstone::collatz
