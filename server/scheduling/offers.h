// Finds the lowest work of a campaign that a given worker may have.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "server/core/context.h"

namespace hailstone::offers {

struct Offer {
  BlockId block;
  Uint128 position = 0;
  TaskRange tasks;
  std::optional<AuditPiece> audit = {};
  bool is_recheck = false;
};

// `held` is the ids of the leases that the worker is still working on.
std::optional<Offer> Find(Context& context, const CampaignRow& campaign, const WorkerRow& worker,
                          const std::set<std::string>& held);

// The lowest audit that the worker's owner is drawn for.
std::optional<Offer> FindDrawn(const Ledger& ledger, const CampaignRow& campaign,
                               const WorkerRow& worker);

// Whether only an approved owner can move a running campaign on.
bool OpenTasksNeedApproval(const Context& context, const CampaignRow& campaign);

// Why Find has nothing of a running campaign for an unapproved worker.
std::string WhyNoneForUnapproved(const Context& context, const CampaignRow& campaign);

// Whether work that is not on offer now may yet come to this worker.
bool MayInherit(const Context& context, const CampaignRow& campaign, const WorkerRow& worker);

}  // namespace hailstone::offers
