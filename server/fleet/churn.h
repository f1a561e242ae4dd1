// Limits how often an owner starts workers and leaves leases unfinished. Each costs a row, and an
// unfinished lease also costs some other worker a short one.
#pragma once

#include "server/core/context.h"

namespace hailstone::churn {

void Charge(Context& context, OwnerId owner);
// Throws a Refusal that is worth retrying if the owner is past its limit.
void CheckAllowance(Context& context, OwnerId owner);
// Both, for a new worker. The unapproved owners also share one owner's allowance of these.
void ChargeNewWorker(Context& context, OwnerId owner);
// For each time that an unapproved worker comes or goes. False if the log has had enough of that.
bool ChargeNewsOfUnapproved(Context& context);

}  // namespace hailstone::churn
