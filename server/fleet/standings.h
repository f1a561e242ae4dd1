// Which record a device answers for.
#pragma once

#include "hailstone/v1/worker.pb.h"
#include "server/ledger/ledger.h"

namespace hailstone::fleet {

// A new one cannot be used to leave a bad record behind. With another driver a device keeps its
// strikes and its quarantine; under another name, while its owner has any in quarantine, it is
// audited even if the owner is trusted.
StandingId StandingOf(Ledger& ledger, OwnerId owner, const v1::Device& device);

v1::Standing DescribeStanding(const Ledger& ledger, StandingId standing);

// Lifts an owner's quarantines. Those devices start their probation again.
void Reinstate(Ledger& ledger, OwnerId owner);

}  // namespace hailstone::fleet
