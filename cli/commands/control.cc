// pause, resume, cancel and extend.
#include "cli/campaigns.h"
#include "cli/connection.h"
#include "cli/output.h"
#include "common/campaign_text.h"

namespace hailstone::cli {
namespace {

absl::Status RunControl(const Arguments& arguments, v1::ControlRequest::Action action) {
  v1::ControlRequest request;
  request.set_action(action);
  ASSIGN_OR_RETURN(const int64_t id, arguments.Integer<int64_t>("ID", 1));
  request.set_campaign_id(id);
  if (action == v1::ControlRequest::ACTION_EXTEND) {
    ASSIGN_OR_RETURN(const Uint128 to, arguments.Wide("--to", 2));
    request.set_to(ToDecimal(to));
  }
  ASSIGN_OR_RETURN(const auto api, ConnectToExisting(arguments));
  ASSIGN_OR_RETURN(const v1::Campaign campaign, api->Control(request));
  return PrintFields(arguments.format(), {{"id", campaign.id()},
                                          {"kind", campaign.kind()},
                                          {"state", campaign.state()},
                                          {"description", DescribeCampaign(campaign)}});
}

Command ControlCommand(const std::string& name, const char* summary,
                       v1::ControlRequest::Action action) {
  return {.name = name,
          .summary = summary,
          .examples = {name + " 1"},
          .options = JoinOptions(),
          .positionals = {{.name = "ID", .help = "The campaign, as `status` shows it"}},
          .run = [action](const Arguments& arguments) { return RunControl(arguments, action); }};
}

}  // namespace

std::vector<Command> ControlCommands() {
  using Request = v1::ControlRequest;
  Command extend =
      ControlCommand("extend", "Move a Collatz campaign's end further out", Request::ACTION_EXTEND);
  extend.examples = {"extend 1 --to 1e17"};
  extend.options.insert(
      extend.options.begin(),
      {.name = "--to", .value_name = "N", .help = "The new end", .required = true});
  return {ControlCommand("pause", "Stop handing out a campaign's work", Request::ACTION_PAUSE),
          ControlCommand("resume", "Go on with a paused campaign", Request::ACTION_RESUME),
          ControlCommand("cancel", "End a campaign for good, and keep its results",
                         Request::ACTION_CANCEL),
          extend};
}

}  // namespace hailstone::cli
