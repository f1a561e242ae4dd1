// revoke and reinstate.
#include "cli/campaigns.h"
#include "cli/connection.h"
#include "cli/logging.h"
#include "cli/output.h"

namespace hailstone::cli {
namespace {

using OwnerCall = absl::StatusOr<v1::Owner> (OperatorApi::*)(const v1::OwnerRequest&);

absl::Status RunOwnerCall(const Arguments& arguments, OwnerCall call) {
  v1::OwnerRequest request;
  request.set_owner(arguments.Text("OWNER"));
  ASSIGN_OR_RETURN(const auto api, ConnectToExisting(arguments));
  ASSIGN_OR_RETURN(const v1::Owner owner, (*api.*call)(request));
  if (call == &OperatorApi::Reinstate && owner.state() == "revoked") {
    Warn("its join strings stay revoked: `invite` it again for a new one");
  }
  return PrintFields(arguments.format(), {{"owner", owner.name()}, {"state", owner.state()}});
}

Command OwnerCommand(const std::string& name, const char* summary, OwnerCall call) {
  return {.name = name,
          .summary = summary,
          .examples = {name + " physics-lab"},
          .options = JoinOptions(),
          .positionals = {{.name = "OWNER", .help = "The name that was given to `invite`"}},
          .run = [call](const Arguments& arguments) { return RunOwnerCall(arguments, call); }};
}

}  // namespace

std::vector<Command> OwnerCommands() {
  return {OwnerCommand("revoke", "Withdraw an owner's join strings", &OperatorApi::Revoke),
          OwnerCommand("reinstate", "Lift the quarantine of an owner and its devices",
                       &OperatorApi::Reinstate)};
}

}  // namespace hailstone::cli
