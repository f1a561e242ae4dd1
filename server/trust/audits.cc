#include "server/trust/audits.h"

#include "server/scheduling/leases.h"

namespace hailstone::audits {
namespace {

void CountOpenAudits(Context& context, int64_t campaign, int64_t change) {
  context.db.Run("UPDATE campaigns SET open_audits = open_audits + ? WHERE id = ?",
                 {change, campaign});
}

}  // namespace

void Start(Context& context, const LeaseRow& target) {
  if (context.db.Exists("SELECT 1 FROM audits WHERE target = ? AND state IN ('open', 'agreed')",
                        {target.id}) ||
      context.db.Int("SELECT superseded FROM blocks WHERE id = ?", {target.block}) != 0) {
    return;
  }
  const int64_t audit =
      context.db.Insert("INSERT INTO audits (target, state) VALUES (?, 'open')", {target.id});
  CountOpenAudits(context, target.campaign, 1);
  Enqueue(context, audit, target.reported, 0);
}

void Enqueue(Context& context, int64_t audit, TaskRange tasks, int64_t last_lease) {
  context.db.Run(
      "INSERT INTO audit_queue (audit, campaign, block, position, first_task, end_task, owner, "
      "vendor, queued_ms, last_lease) "
      "SELECT a.id, l.campaign, l.block, b.position, ?, ?, l.owner, s.vendor, ?, ? FROM audits a "
      "JOIN leases l ON l.id = a.target JOIN blocks b ON b.id = l.block "
      "JOIN standings s ON s.id = l.standing WHERE a.id = ?",
      {tasks.first, tasks.end, context.clock.now_ms(), IdOrNull(last_lease), audit});
}

void Dequeue(Context& context, int64_t piece, int64_t end_task) {
  if (context.db.Run("DELETE FROM audit_queue WHERE id = ? AND end_task = ?", {piece, end_task}) ==
      0) {
    context.db.Run("UPDATE audit_queue SET first_task = ? WHERE id = ?", {end_task, piece});
  }
}

bool IsOpen(Context& context, int64_t audit) {
  return audit != 0 &&
         context.db.Exists("SELECT 1 FROM audits WHERE id = ? AND state = 'open'", {audit});
}

LeaseRow TargetOf(Context& context, int64_t audit) {
  return leases::Load(context, context.db.Int("SELECT target FROM audits WHERE id = ?", {audit}));
}

std::vector<LeaseRow> LeasesOf(Context& context, int64_t audit) {
  std::vector<LeaseRow> rows;
  for (const int64_t id : context.db.Ints(
           "SELECT id FROM leases WHERE audit = ? AND state = 'closed' AND next_task > first_task",
           {audit})) {
    rows.push_back(leases::Load(context, id));
  }
  return rows;
}

std::vector<int64_t> OfTarget(Context& context, int64_t target, const char* state) {
  return context.db.Ints("SELECT id FROM audits WHERE target = ? AND state = ?", {target, state});
}

void SetState(Context& context, int64_t audit, const char* state) {
  if (IsOpen(context, audit)) {
    CountOpenAudits(context, TargetOf(context, audit).campaign, -1);
    context.db.Run("DELETE FROM audit_queue WHERE audit = ?", {audit});
  }
  context.db.Run("UPDATE audits SET state = ? WHERE id = ?", {state, audit});
}

}  // namespace hailstone::audits
