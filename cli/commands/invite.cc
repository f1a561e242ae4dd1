#include "cli/connection.h"
#include "cli/logging.h"
#include "cli/output.h"
#include "server/data_folder/folder_claim.h"
#include "server/keys/keys.h"

namespace hailstone::cli {
namespace {

absl::StatusOr<Endpoint> LocalEndpoint(const Arguments& arguments) {
  DataFolder folder;
  ASSIGN_OR_RETURN(folder.root, arguments.DataFolder());
  if (!arguments.Has("--advertise")) AwaitStartingCoordinator(folder);
  return KeyFolder(folder).LastEndpoint();
}

absl::StatusOr<Invitation> IssueInvitation(const Arguments& arguments) {
  v1::InviteRequest request;
  request.set_owner(arguments.Text("OWNER"));
  request.set_trusted(arguments.Has("--trusted"));
  request.set_operator_role(arguments.Has("--operator"));
  ASSIGN_OR_RETURN(const auto coordinator, Connect(arguments, AccessMode::kWrite));
  ASSIGN_OR_RETURN(const v1::InviteResponse response, coordinator->Invite(request));
  if (!response.join_string().empty()) return ParseJoinString(response.join_string());
  ASSIGN_OR_RETURN(Endpoint endpoint, LocalEndpoint(arguments));
  return Invitation{std::move(endpoint), response.token()};
}

absl::Status Invite(const Arguments& arguments) {
  std::optional<Address> advertised;
  if (arguments.Has("--advertise")) {
    ASSIGN_OR_RETURN(
        advertised,
        arguments.Named("--advertise", ParseRemoteAddress(arguments.Text("--advertise"))));
  }
  ASSIGN_OR_RETURN(Invitation invitation, IssueInvitation(arguments));
  Address& address = invitation.endpoint.address;
  if (advertised) address = *advertised;
  if (address.IsLoopback()) {
    Warn("this join string points at " + address.ToString() +
         ", a loopback address, so it works on this machine only; for others, run `hailstone "
         "serve --listen 0.0.0.0:7427 --advertise HOST:7427` and invite again");
  }
  const std::string line = FormatJoinString(invitation);
  if (arguments.format() == "table") return Print(line + "\n");
  return PrintFields(arguments.format(), {{"owner", arguments.Text("OWNER")}, {"join", line}});
}

}  // namespace

Command InviteCommand() {
  return {.name = "invite",
          .summary = "Print a join string for an owner of machines",
          .details =
              "The string is a secret, and serves any number of the owner's machines. It "
              "points at the address that `serve` last advertised.",
          .examples = {"invite alice > invitation.txt", "invite me --operator"},
          .options =
              std::vector<Option>{
                  {"--trusted", "", "Count this owner's work as verified without audits"},
                  {"--operator", "", "Let the string run operators' commands too"},
                  {"--advertise", "HOST:PORT", "Point this string at another address"}} +
              JoinOptions(),
          .positionals = {{"OWNER", "The name that the work is credited to"}},
          .run = Invite};
}

}  // namespace hailstone::cli
