#include "cli/coordinator/campaigns.h"
#include "cli/coordinator/commands.h"
#include "cli/coordinator/event_feed.h"
#include "cli/output.h"

namespace hailstone::cli {
namespace {

struct EventsOptions : GlobalOptions {
  Option<std::string> kind{this, {"--kind", "KIND", "This kind only, such as record"}};
  Option<int64_t> after{this, {"--after", "ID", "Only those after this one"}, Between<int64_t>(0)};
  ReadingOptions reading{this};
};

absl::Status RunEvents(const EventsOptions& options) {
  ASSIGN_OR_RETURN(const Reading reading, StartReading(options.reading));
  FieldWriter table(*options.format, "events",
                    {"time", "kind", "message", "id", "campaign", "owner"},
                    {"id", "time", "kind", "message"});
  v1::EventsRequest request;
  request.set_kind(*options.kind);
  request.set_after_id(*options.after);
  while (reading.api != nullptr) {
    ASSIGN_OR_RETURN(const v1::EventsResponse page, reading.api->ListEvents(request));
    if (page.events().empty()) break;
    for (const v1::Event& event : page.events()) {
      if (reading.campaign_id == 0 || reading.campaign_id == event.campaign_id()) {
        table.Row(EventFields(event));
      }
      request.set_after_id(event.id());
    }
  }
  return table.Finish();
}

}  // namespace

Command EventsCommand() {
  return {.name = "events",
          .summary = "List what has happened, oldest first",
          .details = "The latest 10,000 of each kind are kept.",
          .examples = {"events", "events --kind record --format json"},
          .run = RunEvents};
}

}  // namespace hailstone::cli
