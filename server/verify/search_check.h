#pragma once

#include <functional>
#include <string>

#include "server/ledger/ledger.h"

namespace hailstone::collatz {

// Recomputes a campaign's hits, records and witnesses, holds each attempt to what its tasks must
// come to, and checks that the plans leave no gap and assume nothing that a known start refutes.
void CheckSearch(const Ledger& ledger, CampaignId campaign,
                 const std::function<void(std::string)>& complain);

}  // namespace hailstone::collatz
