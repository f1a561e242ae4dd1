#include "server/fleet/access.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "common/limits.h"
#include "common/text.h"

namespace hailstone::access {
namespace {

void CheckOwnerName(const std::string& name) {
  if (name.empty() || name.size() > kMaxNameBytes ||
      std::ranges::any_of(name, absl::ascii_iscntrl) || !IsUtf8(name)) {
    throw Failure(absl::InvalidArgumentError(
        absl::StrFormat("an owner's name is 1 to %d bytes of UTF-8 text without control characters",
                        kMaxNameBytes)));
  }
}

OwnerId FindOrAddOwner(OwnerStore& owners, const std::string& name) {
  const std::optional<OwnerId> known = owners.FindByName(name);
  if (!known) {
    if (!FoldedName(name).empty()) return owners.Add(name);
    throw Failure(absl::InvalidArgumentError("an owner's name needs a visible character"));
  }
  if (const std::string known_as = owners.Load(*known).name; known_as != name) {
    spdlog::warn("{} is taken to be the owner {}: if it is someone else, choose another name",
                 Quoted(name), Quoted(known_as));
  }
  return *known;
}

}  // namespace

TokenRow Authenticate(const Ledger& ledger, const std::string& token) {
  const std::optional<TokenRow> row = ledger.owners.FindToken(token);
  if (!row) {
    throw Refusal(absl::UnauthenticatedError(
        "the coordinator does not know this token: ask its operator for a join string"));
  }
  if (row->revoked) {
    throw Refusal(absl::UnauthenticatedError(
        "this join string has been revoked: ask the operator for a new one"));
  }
  return *row;
}

std::string Invite(Context& context, const v1::InviteRequest& request) {
  CheckOwnerName(request.owner());
  OwnerStore& owners = context.ledger.owners;
  const OwnerId owner = FindOrAddOwner(owners, request.owner());
  owners.Admit(owner, request.trusted());
  std::string token = context.RandomHex(4);
  owners.AddToken(token, owner, request.operator_role());
  return token;
}

OwnerId OwnerNamed(const Ledger& ledger, const std::string& name) {
  CheckOwnerName(name);
  if (const std::optional<OwnerId> owner = ledger.owners.FindByName(name)) return *owner;
  throw Failure(absl::InvalidArgumentError("there is no owner named " + name));
}

v1::Owner DescribeOwner(const Ledger& ledger, OwnerId owner) {
  const OwnerRow row = ledger.owners.Load(owner);
  v1::Owner description;
  description.set_name(row.name);
  description.set_trusted(row.trusted);
  description.set_state(row.revoked ? "revoked" : row.quarantined ? "quarantined" : "active");
  description.set_credit(row.credit);
  description.set_verified_credit(row.verified_credit);
  description.set_faults(row.faults);
  return description;
}

}  // namespace hailstone::access
