#include "cli/coordinator/commands.h"
#include "cli/coordinator/connection.h"
#include "cli/logging.h"
#include "cli/output.h"
#include "server/data_folder/folder_claim.h"
#include "server/keys/keys.h"

namespace hailstone::cli {
namespace {

struct InviteOptions : GlobalOptions {
  Flag trusted{this, "--trusted", "Count this owner's work as verified without audits"};
  Flag operator_role{this, "--operator", "Let the string run operators' commands too"};
  Option<Address> advertise{this,
                            {"--advertise", "HOST:PORT", "Point this string at another address"},
                            ParseRemoteAddress};
  JoinOptions join{this};
  Option<std::string> owner{this, Positional("OWNER", "The name that the work is credited to")};
};

absl::StatusOr<Endpoint> LocalEndpoint(const InviteOptions& options) {
  DataFolder folder;
  ASSIGN_OR_RETURN(folder.root, options.DataFolder());
  if (!options.advertise.given()) AwaitStartingCoordinator(folder);
  return KeyFolder(folder).LastEndpoint();
}

absl::StatusOr<Invitation> IssueInvitation(const InviteOptions& options) {
  v1::InviteRequest request;
  request.set_owner(*options.owner);
  request.set_trusted(*options.trusted);
  request.set_operator_role(*options.operator_role);
  ASSIGN_OR_RETURN(const auto coordinator, Connect(options.join, AccessMode::kWrite));
  ASSIGN_OR_RETURN(const v1::InviteResponse response, coordinator->Invite(request));
  if (!response.join_string().empty()) return ParseJoinString(response.join_string());
  ASSIGN_OR_RETURN(Endpoint endpoint, LocalEndpoint(options));
  return Invitation{std::move(endpoint), response.token()};
}

absl::Status Invite(const InviteOptions& options) {
  ASSIGN_OR_RETURN(Invitation invitation, IssueInvitation(options));
  Address& address = invitation.endpoint.address;
  if (options.advertise.given()) address = *options.advertise;
  if (address.IsLoopback()) {
    Warn("this join string points at " + address.ToString() +
         ", a loopback address, so it works on this machine only; for others, run `hailstone "
         "serve --listen 0.0.0.0:7427 --advertise HOST:7427` and invite again");
  }
  const std::string line = FormatJoinString(invitation);
  if (*options.format == "table") return Print(line + "\n");
  return PrintFields(*options.format, {{"owner", *options.owner}, {"join", line}});
}

}  // namespace

Command InviteCommand() {
  return {.name = "invite",
          .summary = "Print a join string for an owner of machines",
          .details =
              "The string is a secret, and serves any number of the owner's machines. It "
              "points at the address that `serve` last advertised.",
          .examples = {"invite alice > invitation.txt", "invite me --operator"},
          .run = Invite};
}

}  // namespace hailstone::cli
