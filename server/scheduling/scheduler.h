// Hands out leases, and takes back those that their workers cannot be left with.
#pragma once

#include <optional>
#include <string>

#include "hailstone/v1/worker.pb.h"
#include "server/core/context.h"

namespace hailstone::scheduler {

v1::AcquireResponse Acquire(Context& context, OwnerId owner, const v1::AcquireRequest& request);

// Null if there is none.
std::shared_ptr<Chore> TakeChore(Context& context);

void CloseLapsedLeases(Context& context);
// Takes back the owner's leases, or everyone's if there is no owner.
void DismissWorkersOf(Context& context, std::optional<OwnerId> owner, const std::string& note);

}  // namespace hailstone::scheduler
