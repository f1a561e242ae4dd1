// The nested parts of an export. Both throw a Failure if the ledger cannot be read.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/ledger/database.h"

namespace hailstone {

// The versions, and each campaign's question, assumptions and claims.
std::string ManifestJson(Database& db, const std::vector<int64_t>& campaigns);

// A block's frozen plan, on one line.
std::string PlanJson(Database& db, int64_t block);

}  // namespace hailstone
