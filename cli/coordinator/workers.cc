#include "cli/coordinator/campaigns.h"
#include "cli/coordinator/commands.h"
#include "cli/output.h"
#include "common/campaign/campaign_text.h"

namespace hailstone::cli {
namespace {

struct WorkersOptions : GlobalOptions {
  ReadingOptions reading{this};
};

Fields WorkerFields(const v1::Worker& worker) {
  const v1::Standing& standing = worker.standing();
  return {{"id", worker.id()},
          {"name", worker.name()},
          {"owner", standing.owner()},
          {"device", worker.device().model()},
          {"vendor", worker.device().vendor()},
          {"driver", worker.device().driver()},
          {"version", worker.program_version()},
          {"live", worker.live()},
          {"rate", worker.rate()},
          {"leases", worker.active_leases()},
          {"last_contact", Cell::Time(worker.last_contact_at())},
          {"standing", StandingName(standing)},
          {"confirmed_leases", standing.confirmed_leases()},
          {"reason", standing.reason()},
          {"state", Cell(worker.state()).ShownAs(DescribeActivity(worker))},
          {"campaign", worker.campaign_id() == 0 ? Cell() : Cell(worker.campaign_id())}};
}

absl::Status RunWorkers(const WorkersOptions& options) {
  ASSIGN_OR_RETURN(const Reading reading, StartReading(options.reading));
  FieldWriter table(
      *options.format, "workers",
      {"id", "name", "owner", "device", "vendor", "driver", "version", "live", "rate", "leases",
       "last_contact", "standing", "confirmed_leases", "reason", "state", "campaign"},
      {"id", "name", "owner", "device", "live", "rate", "last_contact", "standing", "state",
       "reason"});
  v1::WorkersRequest request;
  request.set_campaign_id(reading.campaign_id);
  while (reading.api != nullptr) {
    ASSIGN_OR_RETURN(const v1::WorkersResponse page, reading.api->ListWorkers(request));
    for (const v1::Worker& worker : page.workers()) table.Row(WorkerFields(worker));
    if (page.next_page_token() == 0) break;
    request.set_page_token(page.next_page_token());
  }
  return table.Finish();
}

}  // namespace

Command WorkersCommand() {
  return {.name = "workers",
          .summary = "List the fleet's devices, newest first",
          .details = "The rate is in numbers a second. CSV and JSON have more columns.",
          .examples = {"workers", "workers --campaign 1 --format csv"},
          .run = RunWorkers};
}

}  // namespace hailstone::cli
