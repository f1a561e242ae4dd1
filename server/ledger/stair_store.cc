#include "server/ledger/stair_store.h"

namespace hailstone {
namespace {

std::vector<collatz::Stair> ReadStairs(Cursor&& row) {
  std::vector<collatz::Stair> stairs;
  while (row.Next()) stairs.push_back({.n = row.Wide(), .delay = row.Uint32()});
  return stairs;
}

}  // namespace

std::vector<collatz::Stair> StairStore::OfCampaign(CampaignId campaign, Uint128 below) const {
  return ReadStairs(db_.Query("SELECT n, delay FROM stairs WHERE campaign = ? AND n < ? ORDER BY n",
                              {campaign, below}));
}

std::vector<collatz::Stair> StairStore::Known(collatz::Steps steps, Uint128 from,
                                              Uint128 to) const {
  return ReadStairs(
      db_.Query("SELECT n, delay FROM known_starts WHERE steps = ? AND n >= ? AND n < ? ORDER BY n",
                {NameOf(steps), from, to}));
}

bool StairStore::Add(CampaignId campaign, const collatz::Stair& hit) {
  if (db_.Exists("SELECT 1 FROM (SELECT delay FROM stairs WHERE campaign = ? AND n <= ? "
                 "ORDER BY n DESC LIMIT 1) WHERE delay >= ?",
                 {campaign, hit.n, hit.delay})) {
    return false;
  }
  DropBeatenBy(campaign, hit);
  db_.Run("INSERT INTO stairs VALUES (?, ?, ?)", {campaign, hit.n, hit.delay});
  return true;
}

bool StairStore::AddKnown(collatz::Steps steps, const collatz::Stair& start) {
  const SqlValues values = {NameOf(steps), start.n, start.delay};
  if (db_.Exists("SELECT 1 FROM (SELECT delay FROM known_starts WHERE steps = ? AND n <= ? "
                 "ORDER BY n DESC LIMIT 1) WHERE delay >= ?",
                 values)) {
    return false;
  }
  db_.Run("DELETE FROM known_starts WHERE steps = ? AND n > ? AND delay <= ?", values);
  db_.Run("INSERT INTO known_starts VALUES (?, ?, ?)", values);
  return true;
}

void StairStore::DropBeatenBy(CampaignId campaign, const collatz::Stair& start) {
  db_.Run("DELETE FROM stairs WHERE campaign = ? AND n > ? AND delay <= ?",
          {campaign, start.n, start.delay});
}

}  // namespace hailstone
