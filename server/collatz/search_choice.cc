// What answers a job soonest: which engine, or which campaign that the ledger already has.
#include <algorithm>

#include "absl/strings/str_format.h"
#include "common/questions/questions.h"
#include "common/questions/subject.h"
#include "server/collatz/certainty.h"
#include "server/collatz/frozen_plan.h"
#include "server/collatz/submission.h"

namespace hailstone::collatz {
namespace {

// Below this, a census from 1 saves too little to leave a shorter search for.
constexpr Uint128 kLeastFreshCensus = 1'000'000'000'000;

// Whether the campaign's coverage is of the job's question, by an engine that the job allows.
bool AsksTheSame(const RangeSearch& search, const v1::CollatzJob& job, const Question& question) {
  const Engine engine = search.scope().engine;
  const bool is_allowed =
      engine == question.scope().engine || (IsEngineOpen(job) && engine != Engine::kExhaustive);
  return is_allowed && Answers(search.job, question);
}

// A block is covered only as a whole, so a short question must not wait on a long open one.
bool BlocksAnswerSoon(const Ledger& ledger, const RangeSearch& search, const Scope& asked) {
  if (asked.hi >= search.planned_to) return true;
  const BlockId last = *ledger.coverage.LastBlockBelow(search.id, asked.hi);
  return LoadPlan(ledger, last).hi - SearchedTo(ledger, search) <= 2 * (asked.hi - asked.lo);
}

// A census that ends far beyond `end` has a deep curve, whose least walk may outlast a fresh
// census.
bool WalkAnswersSoon(const Context& context, const RangeSearch& search, Uint128 end) {
  const CensusRow row = context.ledger.censuses.Load(search.id).value();
  const bool is_under_way = row.walk_reach >= end;
  const Uint128 reach =
      is_under_way ? row.walk_reach : WalkReachFor(row.census, end, context.policy.curve);
  return EstimateForks(row.census.Below(reach)) - (is_under_way ? row.forks : 0) <=
         AffordableForks(end);
}

bool AnswersSoon(const Context& context, const RangeSearch& search, const Question& question) {
  const Ledger& ledger = context.ledger;
  const Scope& asked = question.scope();
  const Uint128 searched_to = SearchedTo(ledger, search);
  if (asked.lo > searched_to) return false;
  if (asked.hi <= searched_to) return true;
  const bool extends = asked.hi > search.scope().hi;
  if (extends && ledger.campaigns.Load(search.id).head != search.id) return false;
  // Its stages are sized to its end.
  if (const std::vector<CampaignId> stages = ledger.campaigns.StagesOf(search.id);
      !stages.empty()) {
    return extends ? SearchedTo(ledger, ledger.searches.Load(stages.back())) >= asked.hi / 2
                   : asked.hi - asked.lo >= (search.scope().hi - search.scope().lo) / 2;
  }
  const bool is_far_on = searched_to >= asked.hi / 2;
  const bool fresh_is_sooner =
      asked.engine == Engine::kCensus && extends && asked.hi >= kLeastFreshCensus && !is_far_on;
  if (fresh_is_sooner) return false;
  if (!search.IsCensus()) return BlocksAnswerSoon(ledger, search, asked);
  // Its curve and its walk are sized to its end, and the walk starts again when that moves.
  const bool same_kind = search.question->SeeksClasses() == question.SeeksClasses();
  const bool is_sized_for_it = asked.hi >= search.scope().hi / 2 && (same_kind || !extends);
  return asked.lo == 1 && (is_sized_for_it ||
                           (is_far_on && (extends || WalkAnswersSoon(context, search, asked.hi))));
}

}  // namespace

bool IsEngineOpen(const v1::CollatzJob& job) {
  return job.any_engine() && job.engine() != v1::ENGINE_EXHAUSTIVE &&
         job.find() == v1::FIND_DELAY && !job.has_tasks() && !job.has_min_delay() &&
         !job.has_published();
}

v1::Engine ChooseEngine(const v1::CollatzJob& job, const Policy& policy) {
  if (!IsEngineOpen(job)) return job.engine();
  const Scope scope = OrFail(ReadScope(job));
  const bool pays = scope.lo == 1 && static_cast<double>(scope.hi) >= policy.least_census;
  return pays ? v1::ENGINE_CENSUS : v1::ENGINE_BOUNDED;
}

Uint128 SkipAnswered(const Ledger& ledger, const v1::CollatzJob& job) {
  const auto question = OrFail(ReadQuestion(job));
  const Scope& asked = question->scope();
  const ProvedRanges proved(ledger);
  Uint128 reach = asked.lo;
  Uint128 last_start = asked.lo;
  for (const auto& [id, lo] : ledger.searches.PlannedPast(asked.quantity(), asked.lo)) {
    if (lo > reach || reach >= asked.hi || job.has_published()) break;
    const RangeSearch search = LoadSearch(ledger, id);
    // A cancelled campaign may have been cancelled for a fault.
    if (!AsksTheSame(search, job, *question) || search.job.has_published() ||
        ledger.campaigns.Load(ledger.campaigns.Load(id).head).state == CampaignState::kCancelled) {
      continue;
    }
    const Certainty certainty(ledger, search, proved);
    if (certainty.refutation() || certainty.IsAboveGap() || certainty.CertainTo() <= reach)
      continue;
    reach = certainty.CertainTo();
    last_start = std::max(lo, asked.lo);
  }
  // With most of the way still to go, a census from 1 may be sooner.
  return reach - asked.lo < (asked.hi - asked.lo) / 2 ? asked.lo : last_start;
}

std::optional<RangeSearch> FindReusable(const Context& context, const v1::CollatzJob& job) {
  const Ledger& ledger = context.ledger;
  const auto question = OrFail(ReadQuestion(job));
  const Scope& asked = question->scope();
  std::vector<RangeSearch> searches = AllSearches(ledger);
  std::erase_if(searches, [&](const RangeSearch& search) {
    const bool has_other_engine =
        !search.IsCensus() && !IsEngineOpen(job) && !ledger.campaigns.StagesOf(search.id).empty();
    return search.scope().lo > asked.lo || has_other_engine || !AsksTheSame(search, job, *question);
  });
  std::ranges::stable_sort(searches, std::greater(), [&](const RangeSearch& search) {
    return std::pair(SearchedTo(ledger, search) >= asked.hi, search.planned_to);
  });
  const ProvedRanges proved(ledger);
  for (const RangeSearch& search : searches) {
    // A table that the user brought answers only those who bring the same one.
    const bool assumes_the_same = asked.lo == 1 || search.job.published().SerializeAsString() ==
                                                       job.published().SerializeAsString();
    if (!assumes_the_same || !AnswersSoon(context, search, *question) ||
        Certainty(ledger, search, proved).refutation()) {
      continue;
    }
    // An operator's word stands: a stopped campaign serves only with what it already has.
    const CampaignRow campaign = ledger.campaigns.Load(search.id);
    if (!campaign.stopped() || asked.hi <= VerifiedTo(ledger, search)) return search;
    if (campaign.state == CampaignState::kPaused) {
      throw Failure(absl::FailedPreconditionError(
          absl::StrFormat("campaign %d asks the same and is paused: resume it to go on, or cancel "
                          "it to start afresh",
                          search.id.value)));
    }
  }
  return std::nullopt;
}

}  // namespace hailstone::collatz
