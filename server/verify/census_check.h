#pragma once

#include <functional>
#include <string>

#include "server/ledger/ledger.h"

namespace hailstone::collatz {

// Holds a census's answer against its hits, its curve, the known examples and a repeat of its
// backward walk, which is narrowed to some seconds. Of any other campaign, checks that it is none.
void CheckCensus(const Ledger& ledger, CampaignId campaign,
                 const std::function<void(std::string)>& complain);

}  // namespace hailstone::collatz
