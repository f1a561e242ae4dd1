// Compares an exported search with the ledger's own, wherever both have searched.
#pragma once

#include <optional>
#include <string>

#include "server/import/evidence.h"

namespace hailstone::importing {

// Throws a Failure at the first disagreement. Cancelled campaigns are passed over.
void CompareOverlaps(const Ledger& ledger, const ExportedEvidence& evidence,
                     const ExportedSearch& search);

// A campaign that has verified all that the search would bring.
std::optional<CampaignId> FindVerifiedHere(const Ledger& ledger, const ExportedSearch& search);

[[noreturn]] void Disagree(const ExportedSearch& search, CampaignId ours, const std::string& how);

}  // namespace hailstone::importing
