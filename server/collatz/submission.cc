#include "server/collatz/submission.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "absl/strings/str_format.h"
#include "common/collatz/codec.h"
#include "common/collatz/published.h"
#include "common/questions/questions.h"
#include "server/campaigns/campaigns.h"
#include "server/collatz/certainty.h"
#include "server/collatz/outlook.h"
#include "server/collatz/stages.h"

namespace hailstone::collatz {
namespace {

// A staircase that lacks a record is too low, and a search that leans on it loses records.
absl::Status CheckAssumption(const RecordTable& assumed, Quantity quantity,
                             const std::vector<ScoredStart>& known, const char* table) {
  const std::optional<ScoredStart> lacked = RefuteStaircase(known, assumed, quantity);
  if (!lacked) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "%s is not complete below %s: it lacks %s, whose %s of %s beats all its smaller starts",
      table, ToDecimal(assumed.frontier), ToDecimal(lacked->n), NounOf(quantity),
      lacked->score.get_str()));
}

// Each value on a stair's way to 1 is a start whose delay is known. Adds those that rise above it.
void AddPaths(const std::vector<Stair>& stairs, Steps steps, std::vector<ScoredStart>& known) {
  for (Stair start : stairs) {
    while (start.n > 1 && start.n < ~Uint128{0} / 3) {
      const bool odd = start.n % 2 == 1;
      start.delay -= odd && steps == Steps::kStandard ? 2 : 1;
      start.n = (odd ? 3 * start.n + 1 : start.n) / 2;
      if (!Reaches(stairs, start)) known.push_back({start.n, start.delay});
    }
  }
}

absl::Status CheckOwnTable(const v1::Staircase& message, const Scope& scope) {
  const Quantity quantity = scope.quantity();
  ASSIGN_OR_RETURN(const RecordTable table, TableFromProto(message));
  if (table.records.empty() || table.records.front().n != FirstRecordOf(quantity)) {
    return absl::InvalidArgumentError("the published records must start with " +
                                      ToDecimal(FirstRecordOf(quantity)));
  }
  for (const auto& [n, score] : table.records) {
    if (ScoreOf(quantity, n) == score) continue;
    return absl::InvalidArgumentError(
        absl::StrFormat("the published record %s does not have a %s %s of %s", ToDecimal(n),
                        NameOf(scope.steps), NounOf(quantity), score.get_str()));
  }
  std::vector<ScoredStart> known = PublishedStarts(quantity);
  if (IsDelay(quantity)) AddPaths(AsStairs(table.records), scope.steps, known);
  return CheckAssumption(Below(table, scope.lo), quantity, known, "--published");
}

double TotalWork(const Question& question, const v1::CollatzJob& job) {
  const bool open_ended = job.to().empty() && !question.ChosenTasks();
  const Scope& scope = question.scope();
  return open_ended ? 0 : static_cast<double>(scope.hi - scope.lo) * question.CoveredShare();
}

Basis PublishedBasis(const RecordTable& table, Uint128 lo) {
  const RecordTable below = Below(table, lo);
  return {
      .source = BasisSource::kPublished, .frontier = below.frontier, .published = below.records};
}

Basis ChooseBasis(const Ledger& ledger, const Question& question, const v1::CollatzJob& job) {
  const Scope& scope = question.scope();
  if (scope.lo == 1 || !question.LeansOnRecords()) return {};
  if (job.has_published()) return PublishedBasis(OrFail(TableFromProto(job.published())), scope.lo);
  Basis best = PublishedBasis(PublishedTable(scope.quantity()), scope.lo);
  for (const RangeSearch& search : AllSearches(ledger)) {
    if (search.scope().lo != 1 || search.quantity() != scope.quantity()) continue;
    const Uint128 proved = std::min(VerifiedTo(ledger, search), scope.lo);
    if (proved >= best.frontier && !Certainty(ledger, search).refutation()) {
      best = {.source = BasisSource::kLedger, .frontier = proved, .campaign = search.id};
    }
  }
  return best;
}

// The request as the coordinator takes it, with its first start and its engine.
v1::SubmitRequest Narrowed(const Context& context, v1::SubmitRequest request) {
  v1::CollatzJob& job = *request.mutable_job()->mutable_collatz();
  if (request.skip_answered() && !job.has_tasks()) {
    job.set_from(ToDecimal(SkipAnswered(context.ledger, job)));
  }
  job.set_engine(ChooseEngine(job, context.policy));
  job.set_any_engine(IsEngineOpen(job));
  return request;
}

// The campaign that would go on to answer the job, with the end that it would then have.
std::optional<RangeSearch> Reused(const Context& context, const v1::SubmitRequest& request) {
  const v1::CollatzJob& job = request.job().collatz();
  std::optional<RangeSearch> search = request.reuse() ? FindReusable(context, job) : std::nullopt;
  if (!search || OrFail(ReadQuestion(job))->scope().hi <= search->scope().hi) return search;
  search->job.set_to(job.to());
  search->job.set_any_engine(job.any_engine());
  search->question = OrFail(ReadQuestion(search->job));
  return search;
}

Uint128 WantedFrom(const v1::SubmitRequest& request) {
  if (request.wanted_from().empty()) return 1;
  return std::min(OrFail(WideField("--from", request.wanted_from())), kStartLimit);
}

}  // namespace

absl::Status ValidateJob(const v1::CollatzJob& job) {
  ASSIGN_OR_RETURN(const auto question, ReadQuestion(job));
  if (job.has_published()) RETURN_IF_ERROR(CheckOwnTable(job.published(), question->scope()));
  return question->CheckSize();
}

CampaignId SubmitSearch(Context& context, const v1::SubmitRequest& request) {
  Ledger& ledger = context.ledger;
  const v1::SubmitRequest chosen = Narrowed(context, request);
  const v1::CollatzJob& job = chosen.job().collatz();
  if (const std::optional<RangeSearch> reused = Reused(context, chosen)) {
    if (reused->scope().hi > LoadSearch(ledger, reused->id).scope().hi) {
      StoreEnd(ledger, *reused, reused->job.to());
      FollowCourse(context, reused->id);
    }
    campaigns::Refresh(context, reused->id);
    return reused->id;
  }
  const auto question = OrFail(ReadQuestion(job));
  const Scope& scope = question->scope();
  const Basis basis = ChooseBasis(ledger, *question, job);
  if (basis.source == BasisSource::kPublished) {
    OrFail(CheckAssumption({basis.published, basis.frontier}, scope.quantity(),
                           ledger.stairs.Known(scope.quantity()),
                           job.has_published() ? "--published" : "the built-in table of records"));
    for (const ScoredStart& start : basis.published)
      ledger.stairs.AddKnown(scope.quantity(), start);
  }
  const CampaignId id = campaigns::Create(
      context, chosen, {.kind = "collatz", .work_total = TotalWork(*question, job)});
  ledger.searches.Add(id, *question, job, basis);
  FollowCourse(context, id, WantedFrom(request));
  if (job.has_published() && basis.source == BasisSource::kPublished) {
    spdlog::info("campaign {} assumes that a user's own table has every record below {}", id.value,
                 ToDecimal(basis.frontier));
  }
  return id;
}

v1::Campaign DryRunSearch(Context& context, const v1::SubmitRequest& request) {
  const v1::SubmitRequest chosen = Narrowed(context, request);
  const v1::CollatzJob& job = chosen.job().collatz();
  const auto question = OrFail(ReadQuestion(job));
  const Scope& asked = question->scope();
  RangeSearch head{{{}, asked.lo, ChooseBasis(context.ledger, *question, job)}, job, question};
  if (std::optional<RangeSearch> reused = Reused(context, chosen)) {
    head = *std::move(reused);
    // Only so much of it is wanted.
    if (!job.has_tasks()) head.job.set_to(job.to());
    head.question = OrFail(ReadQuestion(head.job));
  }
  v1::Campaign campaign;
  campaign.set_id(head.id.value);
  campaign.set_kind("collatz");
  *campaign.mutable_job() = request.job();
  *campaign.mutable_dry_run() = PlanDryRun(context, head, WantedFrom(request));
  const auto& stages = campaign.dry_run().stages();
  const bool is_from_1 = !stages.empty() && stages[0].engine() == v1::ENGINE_CENSUS;
  v1::CollatzProgress& progress = *campaign.mutable_collatz();
  progress.set_from(ToDecimal(head.scope().lo));
  progress.set_basis(StateName(is_from_1 ? BasisSource::kNone : head.basis.source));
  progress.set_assumed_below(ToDecimal(head.basis.frontier));
  progress.set_basis_frontier(ToDecimal(
      ProvedRanges(context.ledger).Reach(asked.quantity(), head.basis.frontier, head.scope().lo)));
  return campaign;
}

void StoreEnd(Ledger& ledger, const RangeSearch& search, const std::string& to) {
  v1::Job job;
  *job.mutable_collatz() = search.job;
  job.mutable_collatz()->set_to(to);
  const auto question = OrFail(ReadQuestion(job.collatz()));
  OrFail(question->CheckSize());
  ledger.searches.SetEnd(search.id, question->scope().hi);
  ledger.campaigns.SetJob(search.id, job, TotalWork(*question, job.collatz()));
}

void ExtendSearch(Context& context, CampaignId campaign, const std::string& to) {
  const RangeSearch search = LoadSearch(context.ledger, campaign);
  if (search.question->ChosenTasks()) {
    throw Failure(absl::InvalidArgumentError(
        "a campaign of chosen blocks cannot be extended: submit the next blocks"));
  }
  // An open-ended campaign may be given an end, but no block is ever cut short.
  const Uint128 planned_to =
      std::ranges::max(PartsOf(context.ledger, search), {}, &RangeSearch::planned_to).planned_to;
  const Uint128 least = search.job.to().empty() ? planned_to : search.scope().hi;
  if (OrFail(WideField("--to", to)) < least) {
    throw Failure(absl::InvalidArgumentError(
        absl::StrFormat("--to must be at least %s, which campaign %d already reaches",
                        ToDecimal(least), campaign.value)));
  }
  StoreEnd(context.ledger, search, to);
  FollowCourse(context, campaign);
}

}  // namespace hailstone::collatz
