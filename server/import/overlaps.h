// Compares an exported search with the ledger's own, wherever both have searched.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "server/import/evidence.h"

namespace hailstone::importing {

// A start in each block that a cancelled campaign is shown to have got wrong.
using FaultsHere = std::set<std::pair<CampaignId, Uint128>>;

// Throws a Failure at the first disagreement, unless the fault is a cancelled campaign's.
FaultsHere CompareOverlaps(const Ledger& ledger, const ExportedEvidence& evidence,
                           const ExportedSearch& search, bool trusted);

// A cancelled campaign's verified work still answers questions, so those blocks must cease to.
void TakeBack(Context& context, const FaultsHere& faults);

// Whether a campaign that is not cancelled has the search's question, start and reach.
bool IsPursuedHere(const Ledger& ledger, const ExportedSearch& search);

// A campaign with the same plans, which has every task that the search would bring.
std::optional<CampaignId> FindSameWork(const Ledger& ledger, const ExportedSearch& search,
                                       bool trusted);

// A campaign that has verified all that the search would bring.
std::optional<CampaignId> FindVerifiedHere(const Ledger& ledger, const ExportedSearch& search);

bool IsCancelled(const Ledger& ledger, CampaignId campaign);

[[noreturn]] void Disagree(const ExportedSearch& search, CampaignId ours, const std::string& how);

}  // namespace hailstone::importing
