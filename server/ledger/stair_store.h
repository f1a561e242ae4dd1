// The tables `stairs` and `known_starts`. Each holds, of some set of starts, those whose delay
// exceeds that of every smaller one in the set: a campaign's hits, or all that the ledger has seen.
#pragma once

#include <vector>

#include "common/collatz/plan.h"
#include "server/ledger/database.h"

namespace hailstone {

class StairStore {
 public:
  explicit StairStore(Database& db) : db_(db) {}

  // Both ascend.
  std::vector<collatz::Stair> OfCampaign(CampaignId campaign, Uint128 below) const;
  std::vector<collatz::Stair> Known(collatz::Steps steps, Uint128 from = 1,
                                    Uint128 to = kStartLimit) const;

  // Both return whether the start is a new stair, and drop those that it beats.
  bool Add(CampaignId campaign, const collatz::Stair& hit);
  bool AddKnown(collatz::Steps steps, const collatz::Stair& start);
  void DropBeatenBy(CampaignId campaign, const collatz::Stair& start);

 private:
  Database& db_;
};

}  // namespace hailstone
