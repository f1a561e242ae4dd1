// The nested parts of an export. Both throw a Failure if the ledger cannot be read.
#pragma once

#include <string>
#include <vector>

#include "server/ledger/ledger.h"

namespace hailstone {

std::string ManifestJson(const Ledger& ledger, const std::vector<CampaignId>& campaigns);

// A block's frozen plan, on one line.
std::string PlanJson(const Ledger& ledger, BlockId block);

}  // namespace hailstone
