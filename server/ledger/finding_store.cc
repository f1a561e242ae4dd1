#include "server/ledger/finding_store.h"

#include <algorithm>
#include <unordered_map>

namespace hailstone {
namespace {

HitRow ReadHit(Cursor& row) {
  HitRow hit{.n = row.Wide(), .delays = std::nullopt};
  const std::optional<int64_t> standard = row.OptionalInt();
  const uint32_t shortcut = row.Uint32();
  if (standard) hit.delays = {.standard = static_cast<uint32_t>(*standard), .shortcut = shortcut};
  return hit;
}

}  // namespace

std::vector<Uint128> FindingStore::WitnessesOf(LeaseId origin) const {
  std::vector<Uint128> witnesses =
      db_.Rows("SELECT n FROM witnesses WHERE lease = ?", {origin}, &Cursor::Wide);
  std::ranges::sort(witnesses);  // A walk's may have too many digits to sort as text.
  return witnesses;
}

std::vector<HitRow> FindingStore::HitsOf(LeaseId origin) const {
  return db_.Rows(
      "SELECT n, delay, shortcut_delay FROM hits INDEXED BY hits_by_lease WHERE lease = ?1 "
      "UNION SELECT n, delay, shortcut_delay FROM unfiled_hits WHERE lease = ?1 ORDER BY n",
      {origin}, ReadHit);
}

void FindingStore::ForEachDiscovery(CampaignId campaign, Uint128 from, Uint128 to,
                                    const std::function<bool(const Discovery&)>& visit) const {
  std::unordered_map<int64_t, std::string> owners_of_leases;
  // With min(), SQLite takes the other columns from the row of the first finder.
  for (Cursor row = db_.Query("SELECT n, delay, shortcut_delay, min(found_at), lease FROM hits "
                              "WHERE campaign = ? AND n >= ? AND n < ? GROUP BY n ORDER BY n",
                              {campaign, from, to});
       row.Next();) {
    Discovery discovery{.hit = ReadHit(row), .found_at = row.Int(), .finder = ""};
    const auto [owner, is_new] = owners_of_leases.try_emplace(row.Int());
    if (is_new) {
      owner->second =
          db_.First("SELECT name FROM leases l JOIN owners o ON o.id = l.owner WHERE l.id = ?",
                    {owner->first}, &Cursor::Text)
              .value_or("");
    }
    discovery.finder = owner->second;
    if (!visit(discovery)) return;
  }
}

void FindingStore::ForEachHit(CampaignId campaign,
                              const std::function<void(const HitRow&)>& visit) const {
  for (Cursor row = db_.Query(
           "SELECT n, delay, shortcut_delay FROM hits WHERE campaign = ?1 UNION ALL "
           "SELECT n, delay, shortcut_delay FROM unfiled_hits WHERE campaign = ?1 ORDER BY n",
           {campaign});
       row.Next();) {
    visit(ReadHit(row));
  }
}

int64_t FindingStore::CountWitnesses(LeaseId origin) const {
  return db_.Int("SELECT count(*) FROM witnesses WHERE lease = ?", {origin});
}

bool FindingStore::HasFiledHit(const LeaseRow& lease, Uint128 n) const {
  return db_.Exists("SELECT 1 FROM hits WHERE campaign = ? AND n = ? AND lease = ?",
                    {lease.campaign, n, lease.origin});
}

bool FindingStore::HasFiledHit(CampaignId campaign, Uint128 n) const {
  return db_.Exists("SELECT 1 FROM hits WHERE campaign = ? AND n = ?", {campaign, n});
}

int64_t FindingStore::CountUnresolved(CampaignId campaign) const {
  return db_.Int(
      "SELECT count(DISTINCT n) FROM hits INDEXED BY unresolved_hits "
      "WHERE campaign = ? AND delay IS NULL",
      {campaign});
}

std::optional<Uint128> FindingStore::LowestUnresolved(CampaignId campaign) const {
  return db_.First(
      "SELECT n FROM hits INDEXED BY unresolved_hits WHERE campaign = ? AND delay IS NULL "
      "ORDER BY n",
      {campaign}, &Cursor::Wide);
}

void FindingStore::AddWitnesses(const LeaseRow& lease, std::span<const Uint128> witnesses) {
  int64_t added = 0;
  for (const Uint128 n : witnesses) {
    added += db_.Run("INSERT OR IGNORE INTO witnesses VALUES (?, ?)", {lease.origin, n});
  }
  leases_.AddFindings(lease.origin, added);
}

void FindingStore::RemoveWitnesses(const LeaseRow& lease, std::span<const Uint128> witnesses) {
  int64_t removed = 0;
  for (const Uint128 n : witnesses) {
    removed += db_.Run("DELETE FROM witnesses WHERE lease = ? AND n = ?", {lease.origin, n});
  }
  leases_.AddFindings(lease.origin, -removed);
}

void FindingStore::AddHits(const LeaseRow& lease, std::span<const HitRow> hits, int64_t found_at) {
  const SqlValue null = std::nullopt;
  int64_t added = 0;
  for (const auto& [n, delays] : hits) {
    added += db_.Run("INSERT OR IGNORE INTO hits VALUES (?, ?, ?, ?, ?, ?)",
                     {lease.campaign, n, lease.origin, delays ? delays->standard : null,
                      delays ? delays->shortcut : null, found_at});
  }
  leases_.AddFindings(lease.origin, added);
}

void FindingStore::AddUnfiledHits(const LeaseRow& lease, std::span<const HitRow> hits,
                                  int64_t found_at) {
  for (const auto& [n, delays] : hits) {
    db_.Run("INSERT OR IGNORE INTO unfiled_hits VALUES (?, ?, ?, ?, ?, ?, ?)",
            {lease.origin, lease.sequence, lease.campaign, n, delays->standard, delays->shortcut,
             found_at});
  }
}

void FindingStore::FileHits(const LeaseRow& lease) {
  if (!db_.Exists("SELECT 1 FROM unfiled_hits WHERE lease = ?", {lease.origin})) return;
  leases_.AddFindings(
      lease.origin,
      db_.Run("INSERT OR IGNORE INTO hits SELECT campaign, n, lease, delay, shortcut_delay, "
              "found_at FROM unfiled_hits WHERE lease = ? ORDER BY n",
              {lease.origin}));
  db_.Run("DELETE FROM unfiled_hits WHERE lease = ?", {lease.origin});
}

}  // namespace hailstone
