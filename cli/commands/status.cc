#include <thread>

#include "cli/campaigns.h"
#include "cli/humanize.h"
#include "cli/output.h"
#include "cli/status_text.h"
#include "common/text.h"
#include "os/terminal.h"
#include "server/http/json_views.h"

namespace hailstone::cli {
namespace {

absl::Status PrintStatusCsv(const v1::StatusResponse& status) {
  TableWriter table("csv", "campaigns",
                    {"id", "kind", "state", "from", "to", "searched_to", "verified_to", "rate",
                     "seconds_left", "active_leases", "pending_audits", "holdup"});
  for (const v1::Campaign& campaign : status.campaigns()) {
    const v1::CollatzProgress& progress = campaign.collatz();
    table.Row({campaign.id(), campaign.kind(), campaign.state(), progress.from(), progress.to(),
               progress.searched_to(), progress.verified_to(), campaign.rate(),
               campaign.has_seconds_left() ? Cell(campaign.seconds_left()) : Cell(),
               campaign.active_leases(), campaign.pending_audits(), campaign.holdup()});
  }
  return table.Finish();
}

// Runs until a signal ends the process. It outlasts a coordinator's restart.
absl::Status WatchStatus(const Arguments& arguments) {
  if (arguments.format() != "table") {
    return arguments.Refuse("--watch", "redraws a table; poll `status --format json` instead");
  }
  ASSIGN_OR_RETURN(const std::chrono::milliseconds interval, arguments.Duration("--interval"));
  const std::string clear_screen = os::OutputIsTerminal() ? "\x1b[H\x1b[J" : "";
  Reading reading;
  while (true) {
    if (reading.api == nullptr) {
      ASSIGN_OR_RETURN(reading, StartReading(arguments));
    }
    const absl::StatusOr<v1::StatusResponse> status = ReadStatus(reading);
    if (!status.ok() && !absl::IsUnavailable(status.status()) &&
        !absl::IsDeadlineExceeded(status.status())) {
      return status.status();
    }
    const std::string text = status.ok() ? StatusText(*status)
                                         : Printable(std::string(status.status().message())) + "\n";
    RETURN_IF_ERROR(Print(clear_screen + IsoTime(std::time(nullptr)) + "\n" + text + "\n"));
    std::this_thread::sleep_for(interval);
  }
}

absl::Status RunStatus(const Arguments& arguments) {
  if (arguments.Has("--watch")) return WatchStatus(arguments);
  ASSIGN_OR_RETURN(const Reading reading, StartReading(arguments));
  ASSIGN_OR_RETURN(const v1::StatusResponse status, ReadStatus(reading));
  if (arguments.format() == "csv") return PrintStatusCsv(status);
  return Print(arguments.format() == "json" ? StatusJson(status) : StatusText(status));
}

}  // namespace

Command StatusCommand() {
  const std::vector<Option> watching = {
      {.name = "--watch", .value_name = "", .help = "Keep it up to date, until Ctrl-C"},
      {.name = "--interval",
       .value_name = "D",
       .help = "The time between updates",
       .default_value = "2s"}};
  return {
      .name = "status",
      .summary = "Say whether each campaign moves, when it will end and what holds it up",
      .details = "In a block's map:  . open   > leased   = reported   ? under audit   # verified",
      .examples = {"status --watch", "status --format json"},
      .options = watching + ReadingOptions(),
      .run = RunStatus};
}

}  // namespace hailstone::cli
