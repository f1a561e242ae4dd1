#include "cli/campaigns.h"
#include "cli/collatz_options.h"
#include "cli/connection.h"

namespace hailstone::cli {
namespace {

absl::Status RunSubmitCollatz(const Arguments& arguments) {
  if (arguments.OnCommandLine("--device"))
    return arguments.Refuse("--device", "a campaign runs on every worker");
  ASSIGN_OR_RETURN(v1::SubmitRequest request, ParseCollatzRequest(arguments));
  if (arguments.Has("--audit")) {
    ASSIGN_OR_RETURN(const double percent, arguments.Percent("--audit"));
    request.set_audit_percent(percent);
  }
  return SubmitAndPrint(arguments, request);
}

}  // namespace

Command SubmitCollatzCommand() {
  const std::vector<Option> audit = {
      {.name = "--audit",
       .value_name = "PERCENT",
       .help = "The least share that another owner computes again; 100 double-checks all",
       .default_value = "5"}};
  return {.name = "submit collatz",
          .summary = "Search a range for delay records",
          .details = "Without --to, the campaign runs on until it is cancelled.",
          .examples = {"submit collatz --to 1e16", "submit collatz --from 2^64 --audit 100",
                       "submit collatz --block 0 --tasks 0..1023"},
          .options = CollatzOptions() + audit + JoinOptions(),
          .run = RunSubmitCollatz};
}

}  // namespace hailstone::cli
