// Owners and their tokens.
#pragma once

#include <string>

#include "hailstone/v1/operator.pb.h"
#include "server/core/context.h"

namespace hailstone::access {

// The owner of the work that `search` does.
inline constexpr char kLocalOwner[] = "local";

TokenRow Authenticate(const Ledger& ledger, const std::string& token);

// Returns a new token. An owner may hold several. A name that folds like an owner's is that
// owner's.
std::string Invite(Context& context, const v1::InviteRequest& request);

OwnerId OwnerNamed(const Ledger& ledger, const std::string& name);
v1::Owner DescribeOwner(const Ledger& ledger, OwnerId owner);

}  // namespace hailstone::access
