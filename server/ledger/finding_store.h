// The tables `hits`, `unfiled_hits` and `witnesses`. All that is here was recomputed on arrival,
// so it stays true whatever becomes of its lease. It is kept under a lease's first row.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/collatz/delay.h"
#include "server/ledger/lease_store.h"

namespace hailstone {

struct HitRow {
  Uint128 n = 0;
  std::optional<collatz::Delays> delays;  // Nothing if it is unresolved.

  bool operator==(const HitRow&) const = default;
};

// A hit, with whoever reported it first.
struct Discovery {
  HitRow hit;
  int64_t found_at = 0;
  std::string finder;
};

class FindingStore : public TableStore {
 public:
  FindingStore(Database& db, LeaseStore& leases) : TableStore(db), leases_(leases) {}

  // These three ascend.
  std::vector<Uint128> WitnessesOf(LeaseId origin) const;
  std::vector<HitRow> HitsOf(LeaseId origin) const;
  // Each filed start in [from, to) once, for as long as `visit` returns true.
  void ForEachDiscovery(CampaignId campaign, Uint128 from, Uint128 to,
                        const std::function<bool(const Discovery&)>& visit) const;
  // Every row, unfiled ones too, in order of n.
  void ForEachHit(CampaignId campaign, const std::function<void(const HitRow&)>& visit) const;

  int64_t CountWitnesses(LeaseId origin) const;
  bool HasFiledHit(const LeaseRow& lease, Uint128 n) const;
  bool HasFiledHit(CampaignId campaign, Uint128 n) const;
  int64_t CountUnresolved(CampaignId campaign) const;
  std::optional<Uint128> LowestUnresolved(CampaignId campaign) const;

  void AddWitnesses(const LeaseRow& lease, std::span<const Uint128> witnesses);
  void RemoveWitnesses(const LeaseRow& lease, std::span<const Uint128> witnesses);
  void AddHits(const LeaseRow& lease, std::span<const HitRow> hits, int64_t found_at);
  // For a report's hits if they are many, and all resolved. Few readers see them until they are
  // filed, which writes each page once.
  void AddUnfiledHits(const LeaseRow& lease, std::span<const HitRow> hits, int64_t found_at);
  void FileHits(const LeaseRow& lease);

 private:
  LeaseStore& leases_;
};

}  // namespace hailstone
