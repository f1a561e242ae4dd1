#include "server/collatz/submission.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "common/collatz/codec.h"
#include "common/collatz/published.h"
#include "server/campaigns.h"
#include "server/collatz/question.h"

namespace hailstone::collatz {
namespace {

double TotalWork(const Question& question, const v1::CollatzJob& job) {
  const auto numbers = static_cast<double>(question.hi - question.lo);
  if (!question.selection) return job.to().empty() ? 0 : numbers;
  const v1::TaskSelection& selection = *question.selection;
  return numbers * static_cast<double>(selection.last_task() - selection.first_task() + 1) /
         static_cast<double>(FromProto(selection.geometry()).TaskCount());
}

Basis PublishedBasis(const Staircase& table, Uint128 lo) {
  const Staircase below = Below(table, lo);
  return {.source = "published", .frontier = below.frontier, .published = ToProto(below)};
}

Basis ChooseBasis(Database& db, const Question& question, const v1::CollatzJob& job) {
  if (question.lo == 1 || question.selection) return {};
  if (job.has_published()) return PublishedBasis(OrFail(FromProto(job.published())), question.lo);
  Basis best = PublishedBasis(PublishedRecords(question.steps), question.lo);
  for (const int64_t id :
       db.Ints("SELECT campaign FROM collatz_campaigns WHERE lo = ? AND steps = ?",
               {Uint128{1}, NameOf(question.steps)})) {
    const Uint128 proved = std::min(VerifiedTo(db, LoadSearch(db, id)), question.lo);
    if (proved >= best.frontier) best = {.source = "ledger", .frontier = proved, .campaign = id};
  }
  return best;
}

std::string SelectionBytes(const Question& question) {
  return question.selection ? question.selection->SerializeAsString() : "";
}

// A block is covered only as a whole, so a short question must not wait on a long open one.
bool AnswersSoonEnough(Database& db, const Search& search, const Question& asked) {
  const Uint128 searched_to = SearchedTo(db, search);
  if (asked.lo > searched_to) return false;
  if (asked.hi <= searched_to || asked.hi >= search.planned_to) return true;
  Cursor last_block = db.Query(
      "SELECT cb.hi FROM blocks b JOIN collatz_blocks cb ON cb.block = b.id WHERE b.campaign = ? "
      "AND b.for_worker = 0 AND b.position < ? ORDER BY b.position DESC LIMIT 1",
      {search.id, asked.hi});
  return last_block.Expect().Wide() - searched_to <= 2 * (asked.hi - asked.lo);
}

// A table that the user brought answers only those who bring the same one.
bool SharesAssumptions(Context& context, int64_t campaign, const v1::CollatzJob& job) {
  return campaigns::LoadJob(context, campaign).collatz().published().SerializeAsString() ==
         job.published().SerializeAsString();
}

std::optional<Search> FindReusable(Context& context, const Question& asked,
                                   const v1::CollatzJob& job) {
  for (const int64_t id : context.db.Ints(
           "SELECT campaign FROM collatz_campaigns WHERE steps = ? AND engine = ? "
           "AND min_delay IS ? AND selection = ? AND lo <= ? ORDER BY planned_to DESC, campaign",
           {NameOf(asked.steps), NameOf(asked.engine), asked.min_delay, Blob{SelectionBytes(asked)},
            asked.lo})) {
    Search search = LoadSearch(context.db, id);
    if ((asked.lo != 1 && !SharesAssumptions(context, id, job)) ||
        !AnswersSoonEnough(context.db, search, asked))
      continue;
    // An operator's word stands: a stopped campaign serves only with what it already has.
    const std::string state = campaigns::Load(context, id).state;
    if (state == "running" || state == "done" || asked.hi <= VerifiedTo(context.db, search))
      return search;
    if (state == "paused") {
      throw Failure(absl::FailedPreconditionError(
          absl::StrFormat("campaign %d asks the same and is paused: resume it to go on, or cancel "
                          "it to start afresh",
                          id)));
    }
  }
  return std::nullopt;
}

void SetEnd(Context& context, int64_t campaign, const std::string& to) {
  v1::Job job = campaigns::LoadJob(context, campaign);
  job.mutable_collatz()->set_to(to);
  const Question question = OrFail(ReadQuestion(job.collatz()));
  context.db.Run("UPDATE collatz_campaigns SET hi = ? WHERE campaign = ?", {question.hi, campaign});
  context.db.Run("UPDATE campaigns SET work_total = ? WHERE id = ?",
                 {TotalWork(question, job.collatz()), campaign});
  context.db.Run("UPDATE jobs SET job = ? WHERE campaign = ?",
                 {Blob{job.SerializeAsString()}, campaign});
}

}  // namespace

int64_t SubmitSearch(Context& context, const v1::SubmitRequest& request) {
  const v1::CollatzJob& job = request.job().collatz();
  const Question question = OrFail(ReadQuestion(job));
  if (const auto reused = request.reuse() ? FindReusable(context, question, job) : std::nullopt) {
    if (question.hi > reused->question.hi) SetEnd(context, reused->id, job.to());
    campaigns::Refresh(context, reused->id);
    return reused->id;
  }
  const Basis basis = ChooseBasis(context.db, question, job);
  const int64_t id =
      campaigns::Create(context, request, "collatz", /*priority=*/0, TotalWork(question, job));
  context.db.Run(
      "INSERT INTO collatz_campaigns VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?5, ?7, ?8, ?9, ?10, ?11)",
      {id, NameOf(question.steps), NameOf(question.engine), question.min_delay, question.lo,
       question.hi, basis.source, basis.frontier, IdOrNull(basis.campaign),
       Blob{basis.published.SerializeAsString()}, Blob{SelectionBytes(question)}});
  return id;
}

void ExtendSearch(Context& context, int64_t campaign, const std::string& to) {
  const Search search = LoadSearch(context.db, campaign);
  if (search.question.selection) {
    throw Failure(absl::InvalidArgumentError(
        "a campaign of chosen blocks cannot be extended: submit the next blocks"));
  }
  // An open-ended campaign may be given an end, but no block is ever cut short.
  const bool open_ended = campaigns::LoadJob(context, campaign).collatz().to().empty();
  const Uint128 least = open_ended ? search.planned_to : search.question.hi;
  if (OrFail(WideField("--to", to)) < least) {
    throw Failure(absl::InvalidArgumentError(
        absl::StrFormat("--to must be at least %s, which campaign %d already reaches",
                        ToDecimal(least), campaign)));
  }
  SetEnd(context, campaign, to);
}

}  // namespace hailstone::collatz
