// Holds an export against itself: the manifest against the tables, and every finding against plain
// arithmetic. What needs a ledger is left to the replay.
#pragma once

#include "server/import/evidence.h"

namespace hailstone::importing {

void CheckClaims(const ExportedEvidence& evidence, const ExportedSearch& search);

// Ends the search with its last block that has work, so that importing an open-ended campaign does
// not set this fleet an endless task. It may be left with no block.
void TrimToWork(ExportedSearch& search);

}  // namespace hailstone::importing
