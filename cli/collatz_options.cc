#include "cli/collatz_options.h"

#include "absl/strings/str_cat.h"
#include "cli/published_file.h"
#include "common/collatz/codec.h"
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
    if (to <= from) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the range is ", to == from ? "empty" : "reversed", ": --to (", ToDecimal(to),
          ") is left out, and must be greater than --from (", ToDecimal(from), ")"));
    }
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

}  // namespace

std::vector<Option> CollatzOptions() { return RangeOptions(); }

absl::StatusOr<v1::SubmitRequest> ParseCollatzRequest(const Arguments& arguments) {
  v1::SubmitRequest request;
  v1::CollatzJob& job = *request.mutable_job()->mutable_collatz();
  RETURN_IF_ERROR(ParseRangeJob(arguments, job));
  RETURN_IF_ERROR(ValidateSubmission(request));
  return request;
}

}  // namespace hailstone::cli
