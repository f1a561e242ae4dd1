// The tables `walk_blocks` and `walk_offshoots`: the parts of a census's walk that devices do.
#pragma once

#include <string>
#include <vector>

#include "hailstone/v1/collatz.pb.h"
#include "server/ledger/database.h"

namespace hailstone {

// As they are expected, and not as they were counted.
struct LeasedForks {
  double reported = 0;
  double confirmed = 0;
  double spared = 0;  // Verified on the word of one untrusted owner.
};

// How many of a walk's tasks the same owners did.
struct WalkOwners {
  std::string owner;
  std::string second_owner;  // Empty unless they are confirmed.
  int64_t tasks = 0;
};

class WalkStore : public TableStore {
 public:
  using TableStore::TableStore;

  v1::WalkPlan LoadPlan(BlockId block) const;
  double TaskForks(BlockId block) const;
  // Those with tasks that are not reported.
  std::vector<BlockId> Unsearched(CampaignId campaign) const;
  // Where the unverified ones hold the frontier, or else kStartLimit.
  Uint128 VerifiedTo(CampaignId campaign) const;
  // Whether a stranger's tasks wait for an audit, in one that holds the frontier below `end`.
  bool HasUnauditedWorkOfStranger(CampaignId campaign, Uint128 end) const;
  LeasedForks ForksOf(CampaignId campaign) const;
  std::vector<WalkOwners> OwnersOf(CampaignId campaign) const;

  void AddPlan(BlockId block, const v1::WalkPlan& plan);
  // Whether it is new.
  bool AddOffshoot(BlockId block, Uint128 n);
};

}  // namespace hailstone
