#include "cli/collatz_options.h"

#include "absl/strings/str_cat.h"
#include "cli/published_file.h"
#include "cli/task_options.h"
#include "common/collatz/codec.h"
#include "common/input/number.h"
#include "server/coordinator.h"

namespace hailstone::cli {
namespace {

std::vector<Option> RangeOptions() {
  return {
      {.name = "--from", .value_name = "N", .help = "The first start", .default_value = "1"},
      {.name = "--to", .value_name = "N", .help = "The end of the range, which is left out"},
      {.name = "--steps",
       .value_name = "STEPS",
       .help = "Whether (3n+1)/2 counts as two steps or one",
       .default_value = "standard",
       .choices = {"standard", "shortcut"}},
      {.name = "--engine",
       .value_name = "ENGINE",
       .help = "The exhaustive engine is far slower, and an independent check",
       .default_value = "bounded",
       .choices = {"bounded", "exhaustive"}},
      {.name = "--min-delay",
       .value_name = "D",
       .help = "List every start with a delay of at least D, not only the records"},
      {.name = "--published",
       .value_name = "FILE",
       .help = "The records to assume below --from, in place of the built-in table"},
      {.name = "--published-to",
       .value_name = "N",
       .help = "That file is complete below N (default: just past its last record)"},
  };
}

absl::Status ParseRangeJob(const Arguments& arguments, v1::CollatzJob& job) {
  ASSIGN_OR_RETURN(const Uint128 from, arguments.Wide("--from", 1, kStartLimit - 1));
  job.set_from(ToDecimal(from));
  if (arguments.Has("--to")) {
    ASSIGN_OR_RETURN(const Uint128 to, arguments.Wide("--to"));
    job.set_to(ToDecimal(to));
  }
  if (arguments.Text("--steps") == "shortcut") job.set_steps(v1::STEPS_SHORTCUT);
  if (arguments.Text("--engine") == "exhaustive") job.set_engine(v1::ENGINE_EXHAUSTIVE);
  if (arguments.Has("--min-delay")) {
    ASSIGN_OR_RETURN(const uint32_t min_delay, arguments.Integer<uint32_t>("--min-delay"));
    job.set_min_delay(min_delay);
  }
  if (arguments.Has("--published")) {
    ASSIGN_OR_RETURN(const collatz::Staircase published,
                     ReadPublishedFile(arguments, collatz::FromProto(job.steps())));
    *job.mutable_published() = collatz::ToProto(published);
  } else if (arguments.Has("--published-to")) {
    return arguments.Refuse("--published-to", "needs --published FILE");
  }
  return absl::OkStatus();
}

std::vector<Option> BlockOptions() {
  return std::vector<Option>{
             {.name = "--block",
              .value_name = "ID2[..ID2]",
              .help = "In place of a range: these blocks, inclusive, as `task` runs them"},
             {.name = "--tasks",
              .value_name = "ID[..ID]",
              .help = "Only these tasks of each block, inclusive"}} +
         TaskOptions();
}

// "FIRST..LAST", or one number for both.
absl::StatusOr<std::pair<Uint128, Uint128>> ParseIdRange(const Arguments& arguments,
                                                         const std::string& name, Uint128 most) {
  const std::string text = arguments.Text(name);
  const size_t dots = text.find("..");
  const std::string last_text = dots == std::string::npos ? text : text.substr(dots + 2);
  ASSIGN_OR_RETURN(const Uint128 first,
                   arguments.Named(name, ParseNumberBetween(text.substr(0, dots), 0, most)));
  ASSIGN_OR_RETURN(const Uint128 last,
                   arguments.Named(name, ParseNumberBetween(last_text, 0, most)));
  return std::pair(first, last);
}

absl::Status ParseBlockJob(const Arguments& arguments, v1::CollatzJob& job) {
  RETURN_IF_ERROR(arguments.RefuseTogether(
      "--block", {"--from", "--to", "--min-delay", "--published", "--published-to"}));
  for (const auto& [name, only] : {std::pair("--steps", "shortcut"), {"--engine", "exhaustive"}}) {
    if (arguments.OnCommandLine(name) && arguments.Text(name) != only) {
      return arguments.Refuse(name, absl::StrCat("with --block it can only be ", only));
    }
  }
  job.set_steps(v1::STEPS_SHORTCUT);
  job.set_engine(v1::ENGINE_EXHAUSTIVE);
  v1::TaskSelection& selection = *job.mutable_tasks();
  ASSIGN_OR_RETURN(selection, ParseTaskOptions(arguments));
  ASSIGN_OR_RETURN(const auto blocks, ParseIdRange(arguments, "--block", kStartLimit));
  selection.set_first_block(ToDecimal(blocks.first));
  selection.set_last_block(ToDecimal(blocks.second));
  selection.set_last_task(collatz::FromProto(selection.geometry()).TaskCount() - 1);
  if (arguments.Has("--tasks")) {
    ASSIGN_OR_RETURN(const auto tasks, ParseIdRange(arguments, "--tasks", UINT64_MAX));
    selection.set_first_task(static_cast<uint64_t>(tasks.first));
    selection.set_last_task(static_cast<uint64_t>(tasks.second));
  }
  return absl::OkStatus();
}

absl::Status ParseCollatzJob(const Arguments& arguments, v1::CollatzJob& job) {
  if (arguments.Has("--block")) return ParseBlockJob(arguments, job);
  for (const Option& option : BlockOptions()) {
    if (arguments.OnCommandLine(option.name)) return arguments.Refuse(option.name, "needs --block");
  }
  return ParseRangeJob(arguments, job);
}

}  // namespace

std::vector<Option> CollatzOptions() { return RangeOptions() + BlockOptions(); }

absl::StatusOr<v1::SubmitRequest> ParseCollatzRequest(const Arguments& arguments) {
  v1::SubmitRequest request;
  RETURN_IF_ERROR(ParseCollatzJob(arguments, *request.mutable_job()->mutable_collatz()));
  RETURN_IF_ERROR(ValidateSubmission(request));
  return request;
}

}  // namespace hailstone::cli
