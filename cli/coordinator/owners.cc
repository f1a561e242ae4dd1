// revoke and reinstate.
#include "cli/coordinator/campaigns.h"
#include "cli/coordinator/commands.h"
#include "cli/coordinator/connection.h"
#include "cli/logging.h"
#include "cli/output.h"

namespace hailstone::cli {
namespace {

using OwnerCall = absl::StatusOr<v1::Owner> (OperatorApi::*)(const v1::OwnerRequest&);

struct OwnerOptions : GlobalOptions {
  explicit OwnerOptions(OwnerCall call) : call(call) {}

  OwnerCall call;
  JoinOptions join{this};
  Option<std::string> owner{this, Positional("OWNER", "The name that was given to `invite`")};
};

absl::Status RunOwnerCall(const OwnerOptions& options) {
  v1::OwnerRequest request;
  request.set_owner(*options.owner);
  ASSIGN_OR_RETURN(const auto api, ConnectToExisting(options.join));
  ASSIGN_OR_RETURN(const v1::Owner owner, (*api.*options.call)(request));
  if (options.call == &OperatorApi::Reinstate && owner.state() == "revoked") {
    Warn("its join strings stay revoked: `invite` it again for a new one");
  }
  return PrintFields(*options.format, {{"owner", owner.name()}, {"state", owner.state()}});
}

Command OwnerCommand(const std::string& name, const char* summary, OwnerCall call) {
  return {.name = name,
          .summary = summary,
          .examples = {name + " physics-lab"},
          .run = {RunOwnerCall, call}};
}

}  // namespace

std::vector<Command> OwnerCommands() {
  return {OwnerCommand("revoke", "Withdraw an owner's join strings", &OperatorApi::Revoke),
          OwnerCommand("reinstate", "Lift the quarantine of an owner and its devices",
                       &OperatorApi::Reinstate)};
}

}  // namespace hailstone::cli
