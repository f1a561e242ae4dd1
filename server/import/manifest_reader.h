// Reads what server/export/evidence_json.cc writes.
#pragma once

#include <set>

#include "server/import/evidence.h"
#include "server/import/evidence_files.h"

namespace hailstone::importing {

// The campaigns, with no blocks yet.
std::vector<ExportedSearch> ReadManifest(const EvidenceFiles& files);

// Gives them their blocks, whose plans are valid. Returns the blocks of chosen tasks.
std::set<int64_t> ReadPlans(const EvidenceFiles& files, std::vector<ExportedSearch>& searches);

}  // namespace hailstone::importing
