#include "server/ledger/walk_store.h"

namespace hailstone {

v1::WalkPlan WalkStore::LoadPlan(BlockId block) const {
  return db_.Query("SELECT plan FROM walk_blocks WHERE block = ?", {block})
      .Expect()
      .Parsed<v1::WalkPlan>();
}

double WalkStore::TaskForks(BlockId block) const {
  return db_.Query("SELECT task_forks FROM walk_blocks WHERE block = ?", {block}).Expect().Real();
}

std::vector<BlockId> WalkStore::Unsearched(CampaignId campaign) const {
  return db_.Ids<BlockId>(
      "SELECT id FROM blocks INDEXED BY unsearched_blocks WHERE campaign = ? "
      "AND tasks_unreported > 0 AND NOT superseded AND is_walk",
      {campaign});
}

Uint128 WalkStore::VerifiedTo(CampaignId campaign) const {
  return db_
      .First(
          "SELECT position FROM blocks INDEXED BY blocks_of_walks WHERE campaign = ? AND is_walk "
          "AND NOT superseded AND tasks_unverified > 0 ORDER BY position",
          {campaign}, &Cursor::Wide)
      .value_or(kStartLimit);
}

bool WalkStore::HasUnauditedWorkOfStranger(CampaignId campaign, Uint128 end) const {
  return db_.Exists(
      "SELECT 1 FROM blocks b INDEXED BY unverified_blocks CROSS JOIN spans s ON s.block = b.id "
      "CROSS JOIN leases l ON l.id = s.lease CROSS JOIN owners o ON o.id = l.owner "
      "WHERE b.campaign = ? AND for_worker = 0 AND position < ? AND tasks_unverified > 0 "
      "AND NOT superseded AND is_walk AND s.state = 'reported' AND stranger",
      {campaign, end});
}

LeasedForks WalkStore::ForksOf(CampaignId campaign) const {
  Cursor row = db_.Query(
      "SELECT total((end_task - first_task - tasks_unreported) * task_forks), "
      "total(task_forks * (SELECT total(s.end_task - s.first_task) FROM spans s "
      "WHERE s.block = b.id AND s.state = 'confirmed')), total(tasks_spared * task_forks) "
      "FROM blocks b INDEXED BY blocks_of_walks CROSS JOIN walk_blocks w ON w.block = b.id "
      "WHERE campaign = ? AND is_walk AND NOT superseded",
      {campaign});
  return {.reported = row.Expect().Real(), .confirmed = row.Real(), .spared = row.Real()};
}

std::vector<WalkOwners> WalkStore::OwnersOf(CampaignId campaign) const {
  return db_.Rows(
      "SELECT o.name, coalesce(p.name, ''), sum(coalesce(min(s.end_task, x.next_task) - "
      "max(s.first_task, x.first_task), s.end_task - s.first_task)) "
      "FROM blocks b INDEXED BY blocks_of_walks CROSS JOIN spans s ON s.block = b.id "
      "CROSS JOIN leases l ON l.id = s.lease CROSS JOIN owners o ON o.id = l.owner "
      "LEFT JOIN audits a ON a.target = l.id AND a.state = 'agreed' AND s.state = 'confirmed' "
      "LEFT JOIN leases x ON x.audit = a.id AND x.state <> 'void' AND "
      "max(s.first_task, x.first_task) < min(s.end_task, x.next_task) "
      "LEFT JOIN owners p ON p.id = x.owner WHERE b.campaign = ? AND is_walk AND NOT superseded "
      "AND s.state IN ('reported', 'verified', 'confirmed') GROUP BY 1, 2 ORDER BY 1, 2",
      {campaign}, [](Cursor& row) {
        return WalkOwners{.owner = row.Text(), .second_owner = row.Text(), .tasks = row.Int()};
      });
}

void WalkStore::AddPlan(BlockId block, const v1::WalkPlan& plan) {
  db_.Run("INSERT INTO walk_blocks VALUES (?, ?, ?)",
          {block, plan.task_forks(), Blob{plan.SerializeAsString()}});
}

bool WalkStore::AddOffshoot(BlockId block, Uint128 n) {
  return db_.Run("INSERT OR IGNORE INTO walk_offshoots VALUES (?, ?)", {block, n}) > 0;
}

}  // namespace hailstone
