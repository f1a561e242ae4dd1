#include "server/ledger/worker_store.h"

#include <limits>

#include "absl/strings/str_join.h"

namespace hailstone {
namespace {

uint32_t RuleVersionBits(const v1::HelloRequest& hello) {
  // Everyone can do work that has no rules, and the first workers named none.
  uint32_t bits = hello.rule_versions().empty() ? 0b11 : 0b01;
  for (const uint32_t version : hello.rule_versions()) bits |= version < 32 ? 1U << version : 0;
  return bits;
}

}  // namespace

WorkerRow WorkerStore::Load(WorkerId worker) const {
  Cursor row = db_.Query(
      "SELECT w.owner, standing, w.name, kinds, rule_versions, seen_at, seen_ms, focused, "
      "campaign, rate, proven_work, model, vendor, o.name, "
      "o.quarantined OR quarantine_reason IS NOT NULL "
      "FROM workers w JOIN standings s ON s.id = w.standing JOIN owners o ON o.id = w.owner "
      "WHERE w.id = ?",
      {worker});
  return {.id = worker,
          .owner = {row.Expect().Int()},
          .standing = {row.Int()},
          .name = row.Text(),
          .kinds = row.Text(),
          .rule_versions = row.Uint32(),
          .seen_at = row.Int(),
          .seen_ms = row.OptionalInt(),
          .focused = row.Bool(),
          .pace = {.campaign = row.OptionalId<CampaignId>(),
                   .rate = row.Real(),
                   .proven_work = row.Real()},
          .model = row.Text(),
          .vendor = row.Text(),
          .owner_name = row.Text(),
          .quarantined = row.Bool()};
}

std::optional<WorkerId> WorkerStore::Find(OwnerId owner, const std::string& public_id) const {
  return db_.FirstId<WorkerId>("SELECT id FROM workers WHERE owner = ? AND public_id = ?",
                               {owner, public_id});
}

v1::Worker WorkerStore::LoadIntroduction(WorkerId worker) const {
  Cursor row = db_.Query(
      "SELECT name, program_version, model, vendor, driver, memory_bytes, fp64 "
      "FROM workers w JOIN standings s ON s.id = w.standing WHERE w.id = ?",
      {worker});
  v1::Worker introduction;
  introduction.set_name(row.Expect().Text());
  introduction.set_program_version(row.Text());
  v1::Device& device = *introduction.mutable_device();
  device.set_model(row.Text());
  device.set_vendor(row.Text());
  device.set_driver(row.Text());
  device.set_memory_bytes(row.Int());
  device.set_fp64(row.Bool());
  return introduction;
}

std::vector<WorkerId> WorkerStore::Page(std::optional<WorkerId> below,
                                        std::optional<CampaignId> campaign, size_t limit) const {
  return db_.Ids<WorkerId>(
      "SELECT id FROM workers WHERE id < ?1 AND (?2 IS NULL OR id IN "
      "(SELECT worker FROM leases WHERE campaign = ?2)) ORDER BY id DESC LIMIT ?3",
      {below.value_or(WorkerId{std::numeric_limits<int64_t>::max()}), campaign, limit});
}

std::vector<WorkerId> WorkerStore::SeenSince(int64_t since_ms) const {
  return db_.Ids<WorkerId>("SELECT id FROM workers WHERE seen_ms > ?", {since_ms});
}

int64_t WorkerStore::CountSeenSince(int64_t since_ms) const {
  return db_.Int("SELECT count(*) FROM workers WHERE seen_ms > ?", {since_ms});
}

int64_t WorkerStore::CountSeenSince(int64_t since_ms, OwnerId owner) const {
  return db_.Int("SELECT count(*) FROM workers WHERE owner = ? AND seen_ms > ?", {owner, since_ms});
}

bool WorkerStore::AnySeenSince(int64_t since_ms, const CampaignRow& campaign,
                               const Excluded& excluded) const {
  // Standings are far fewer than workers, and rule most of them out.
  return db_.Exists(
      "SELECT 1 FROM standings s CROSS JOIN owners o ON o.id = s.owner "
      "CROSS JOIN workers w ON w.owner = s.owner AND w.standing = s.id "
      "WHERE o.folded_name NOT IN (SELECT folded_name FROM owners WHERE id IN (?, ?)) "
      "AND s.vendor IS NOT ? AND s.quarantine_reason IS NULL AND NOT o.quarantined "
      "AND w.seen_ms > ? AND instr(w.kinds, ?) AND w.rule_versions >> ? & 1",
      {excluded.owner, excluded.another_owner, excluded.vendor, since_ms, "," + campaign.kind + ",",
       campaign.rule_version});
}

double WorkerStore::TotalRate(int64_t since_ms, CampaignId campaign) const {
  return db_
      .Query(
          "SELECT total(rate) FROM workers w WHERE seen_ms > ? AND campaign = ?2 "
          "AND EXISTS (SELECT 1 FROM leases INDEXED BY active_by_worker "
          "WHERE worker = w.id AND state = 'active' AND campaign = ?2 AND audit IS NULL)",
          {since_ms, campaign})
      .Expect()
      .Real();
}

bool WorkerStore::HasDeclined(WorkerId worker, CampaignId campaign) const {
  return db_.Exists("SELECT 1 FROM declines WHERE worker = ? AND campaign = ?", {worker, campaign});
}

void WorkerStore::Add(OwnerId owner, StandingId standing, const v1::HelloRequest& hello,
                      LedgerTime now) {
  db_.Run(
      "INSERT INTO workers (owner, public_id, standing, name, program_version, kinds, "
      "rule_versions, memory_bytes, fp64, seen_at, seen_ms) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {owner, hello.worker_id(), standing, hello.name(), hello.program_version(),
       "," + absl::StrJoin(hello.kinds(), ",") + ",", RuleVersionBits(hello),
       hello.device().memory_bytes(), hello.device().fp64(), now.wall_seconds(), now.service_ms});
}

void WorkerStore::MarkSeen(WorkerId worker, LedgerTime now) {
  db_.Run("UPDATE workers SET seen_at = ?, seen_ms = ? WHERE id = ?",
          {now.wall_seconds(), now.service_ms, worker});
}

void WorkerStore::MarkGone(WorkerId worker) {
  db_.Run("UPDATE workers SET seen_ms = NULL WHERE id = ?", {worker});
}

void WorkerStore::MarkAllGone(std::optional<OwnerId> owner) {
  db_.Run(
      "UPDATE workers SET seen_ms = NULL WHERE owner = coalesce(?, owner) AND seen_ms IS NOT NULL",
      {owner});
}

void WorkerStore::SetFocused(WorkerId worker, bool focused) {
  db_.Run("UPDATE workers SET focused = ? WHERE id = ?", {focused, worker});
}

void WorkerStore::MarkEmployed(WorkerId worker) {
  db_.Run("UPDATE workers SET employed = 1 WHERE id = ? AND NOT employed", {worker});
}

void WorkerStore::SetPace(WorkerId worker, const Pace& pace) {
  db_.Run("UPDATE workers SET campaign = ?, rate = ?, proven_work = ? WHERE id = ?",
          {pace.campaign, pace.rate, pace.proven_work, worker});
}

void WorkerStore::AddDecline(WorkerId worker, CampaignId campaign) {
  db_.Run("INSERT OR IGNORE INTO declines VALUES (?, ?)", {worker, campaign});
}

void WorkerStore::ForgetDeclines(WorkerId worker) {
  db_.Run("DELETE FROM declines WHERE worker = ?", {worker});
}

void WorkerStore::DeleteUnemployed(LedgerTime silent_since) {
  db_.Run(
      "DELETE FROM workers INDEXED BY unemployed_workers WHERE NOT employed AND seen_at < ? "
      "AND (seen_ms IS NULL OR seen_ms < ?)",
      {silent_since.wall_seconds(), silent_since.service_ms});
}

}  // namespace hailstone
