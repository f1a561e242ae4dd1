// Hands out leases, and takes back those that their workers cannot be left with.
#pragma once

#include "hailstone/v1/worker.pb.h"
#include "server/context.h"

namespace hailstone::scheduler {

v1::AcquireResponse Acquire(Context& context, int64_t owner, const v1::AcquireRequest& request);

void CloseLapsedLeases(Context& context);
// Takes back the owner's leases, or everyone's if `owner` is 0.
void DismissWorkersOf(Context& context, int64_t owner, const std::string& note);

}  // namespace hailstone::scheduler
