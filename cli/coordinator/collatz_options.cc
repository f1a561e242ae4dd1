#include "cli/coordinator/collatz_options.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "cli/logging.h"
#include "common/collatz/codec.h"
#include "common/questions/question.h"
#include "server/coordinator.h"

namespace hailstone::cli {
namespace {

// The table of --published and --published-to. The starts' scores are computed, and must rise.
// A false claim in the file gets a warning.
absl::StatusOr<collatz::RecordTable> ReadPublishedFile(const PublishedOptions& options,
                                                       collatz::Quantity quantity) {
  ASSIGN_OR_RETURN(const NumberFile file, ReadNumberFile(options.file, options.column));
  std::vector<ListedStart> starts;
  file.ForEachStart([&](const ListedStart& start) { starts.push_back(start); });
  std::ranges::stable_sort(starts, {}, &ListedStart::n);
  // Some tables start at 2.
  const Uint128 first = FirstRecordOf(quantity);
  collatz::RecordTable table{.records = {{first, ScoreOf(quantity, first).value()}}};
  ClaimChecker checker;
  for (const ListedStart& start : starts) {
    const auto refuse = [&](const std::string& why) {
      return options.file.Refuse(absl::StrCat(*options.file, ": line ", start.line, ": ", why));
    };
    const Uint128 n = FromDecimal(start.n.get_str()).value_or(kStartLimit);
    if (n >= kStartLimit) return refuse("starts must be below 2^96");
    const collatz::ScoredStart last = table.records.back();
    if (n <= last.n) continue;
    const std::optional<mpz_class> score = ScoreOf(quantity, n);
    if (!score || *score <= last.score) {
      return refuse(absl::StrCat(ToDecimal(n), " is no record: its ", NounOf(quantity),
                                 " does not exceed that of ", ToDecimal(last.n)));
    }
    if (!start.claims.empty()) checker.Check(start, collatz::FollowTrajectory(start.n));
    table.records.push_back({n, *score});
  }
  table.frontier = options.frontier.given() ? *options.frontier : table.records.back().n + 1;
  return Below(table, table.frontier);
}

absl::Status ParseRangeJob(const CollatzOptions& options, v1::CollatzJob& job) {
  job.set_from(ToDecimal(*options.from));
  if (options.to.given()) job.set_to(ToDecimal(*options.to));
  job.set_steps(*options.steps);
  job.set_any_engine(!options.engine.given());
  job.set_engine(options.engine.given() ? *options.engine : collatz::UsualEngineFor(job.find()));
  if (options.min_delay.given()) job.set_min_delay(*options.min_delay);
  if (options.published.file.given()) {
    const collatz::Quantity quantity = QuantityOf(
        collatz::FromProto(collatz::UsualEngineFor(job.find())), collatz::FromProto(job.steps()));
    ASSIGN_OR_RETURN(const collatz::RecordTable published,
                     ReadPublishedFile(options.published, quantity));
    *job.mutable_published() = ToProto(published, quantity);
  } else if (options.published.frontier.given()) {
    return options.published.frontier.Refuse("needs --published FILE");
  } else if (options.published.column.on_command_line()) {
    return options.published.column.Refuse("needs --published FILE");
  }
  return absl::OkStatus();
}

absl::Status ParseBlockJob(const CollatzOptions& options, v1::CollatzJob& job) {
  const BlockOptions& block = options.block;
  RETURN_IF_ERROR(
      block.ids.Excludes({&options.from, &options.to, &options.min_delay, &options.published.file,
                          &options.published.frontier, &options.published.column}));
  if (options.steps.on_command_line() && *options.steps != v1::STEPS_SHORTCUT) {
    return options.steps.Refuse("with --block it can only be shortcut");
  }
  if (options.engine.on_command_line() && *options.engine != v1::ENGINE_EXHAUSTIVE) {
    return options.engine.Refuse("with --block it can only be exhaustive");
  }
  job.set_steps(v1::STEPS_SHORTCUT);
  job.set_engine(v1::ENGINE_EXHAUSTIVE);
  v1::TaskSelection& selection = *job.mutable_tasks();
  ASSIGN_OR_RETURN(selection, block.task.Selection());
  selection.set_first_block(ToDecimal(block.ids->first));
  selection.set_last_block(ToDecimal(block.ids->last));
  selection.set_last_task(collatz::FromProto(selection.geometry()).TaskCount() - 1);
  if (block.tasks.given()) {
    selection.set_first_task(static_cast<uint64_t>(block.tasks->first));
    selection.set_last_task(static_cast<uint64_t>(block.tasks->last));
  }
  return absl::OkStatus();
}

}  // namespace

ValueParser<IdRange> IdRangeUpTo(Uint128 most) {
  return [most](std::string_view text) -> absl::StatusOr<IdRange> {
    const size_t dots = text.find("..");
    const std::string_view last = dots == std::string_view::npos ? text : text.substr(dots + 2);
    IdRange range;
    ASSIGN_OR_RETURN(range.first, ParseNumberBetween(text.substr(0, dots), 0, most));
    ASSIGN_OR_RETURN(range.last, ParseNumberBetween(last, 0, most));
    return range;
  };
}

absl::StatusOr<v1::SubmitRequest> ParseCollatzRequest(const CollatzOptions& options) {
  v1::SubmitRequest request;
  v1::CollatzJob& job = *request.mutable_job()->mutable_collatz();
  job.set_find(*options.find);
  const bool has_blocks = options.block.ids.given();
  for (const AnyOption* option : options.block.all()) {
    if (!has_blocks && option->on_command_line()) return option->Refuse("needs --block");
  }
  RETURN_IF_ERROR(has_blocks ? ParseBlockJob(options, job) : ParseRangeJob(options, job));
  const bool starts_lower = job.find() == v1::FIND_CLASS && *options.from > 1;
  if (starts_lower) {
    RETURN_IF_ERROR(collatz::ReadScope(job).status());
    request.set_wanted_from(job.from());
    job.set_from("1");
  }
  RETURN_IF_ERROR(ValidateSubmission(request));
  if (starts_lower)
    Notice("a class record depends on every smaller start, so the search is from 1");
  return request;
}

}  // namespace hailstone::cli
