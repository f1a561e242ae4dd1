// The tables `censuses`, `least_starts`, `walk_bases` and `walk_pieces`.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "common/census/tree.h"
#include "server/ledger/database.h"

namespace hailstone {

struct CensusRow {
  collatz::Census census;
  Uint128 walk_reach = 0;
  Uint128 settled_to = 1;
  double forks = 0;

  // The part whose band the present walk keeps to.
  collatz::Census Walked() const { return census.Below(walk_reach); }
};

struct WalkPiece {
  WalkPieceId id;
  bool begins = false;  // It has no branches: the bases of all roots are still to be found.
  double expected_forks = 0;
};

class CensusStore : public TableStore {
 public:
  using TableStore::TableStore;

  // Both give nothing for a campaign that is no census.
  std::optional<CensusRow> Load(CampaignId campaign) const;
  std::optional<Uint128> SettledTo(CampaignId campaign) const;

  // Adds a census or changes it. Its walk starts again, with a piece that has no branches.
  void Start(CampaignId campaign, const collatz::Census& census, Uint128 walk_reach,
             Uint128 settled_to);
  void SetSettledTo(CampaignId campaign, Uint128 settled_to);
  void AddForks(CampaignId campaign, uint64_t forks);
  // Those that the coordinator's cores have taken, in all of the census's walks.
  double OwnForks(CampaignId campaign) const;
  void AddOwnForks(CampaignId campaign, uint64_t forks);

  collatz::LeastStarts Least(CampaignId campaign) const;
  // Keeps each that is the least of its delay. Returns the least that it kept, or else kNone.
  Uint128 AddStarts(CampaignId campaign, std::span<const collatz::Stair> starts);

  // Whether it is new.
  bool AddBase(CampaignId campaign, Uint128 value);
  bool HasBase(CampaignId campaign, Uint128 value) const;

  // Those that hold the frontier lowest come first.
  std::vector<WalkPiece> Pieces(CampaignId campaign) const;
  std::vector<collatz::Branch> BranchesOf(WalkPieceId piece) const;
  // Where the pieces hold the frontier, if there are any.
  std::optional<Uint128> HeldAt(CampaignId campaign) const;
  void AddPiece(CampaignId campaign, Uint128 holds, std::span<const collatz::Branch> branches,
                double expected_forks);
  // Gives where it held the frontier, or nothing if it was gone.
  std::optional<Uint128> RemovePiece(WalkPieceId piece);
  // Brings the frontier back to `limit`, and keeps it there until every piece is done.
  void Hold(CampaignId campaign, Uint128 limit);
};

}  // namespace hailstone
