#include "server/trust/sanctions.h"

#include <spdlog/spdlog.h>

#include "server/fleet.h"
#include "server/scheduling/leases.h"
#include "server/scheduling/spans.h"
#include "server/trust/audits.h"

namespace hailstone::sanctions {
namespace {

constexpr int64_t kStrikesToConvict = 2;
// Months of a large owner's work, voided in one call, would hold up every other call.
constexpr size_t kVoidsPerBatch = 500;

// An audit is worth no more than its worst auditor.
void WithdrawAudit(Context& context, int64_t audit, const std::string& reason) {
  const bool agreed =
      context.db.Exists("SELECT 1 FROM audits WHERE id = ? AND state = 'agreed'", {audit});
  audits::SetState(context, audit, "cancelled");
  const LeaseRow target = audits::TargetOf(context, audit);
  if (target.voided()) return;
  if (agreed) {
    context.db.Run(
        "UPDATE standings SET confirmed_leases = max(confirmed_leases - 1, 0) WHERE id = ?",
        {target.standing});
    if (fleet::DescribeStanding(context, target.standing).quarantined())
      return Void(context, target.id, reason);
    spans::Move(context, target, SpanState::kConfirmed, SpanState::kReported);
  }
  audits::Start(context, target);
}

// Oldest first, so that the frontiers fall all the way at once.
void VoidSomeUnconfirmedWork(Context& context, int64_t standing) {
  Database& db = context.db;
  const std::string reason =
      db.Query("SELECT reason FROM pending_voids WHERE standing = ?", {standing}).Expect().Text();
  const std::vector<int64_t> batch = db.Ints(
      "SELECT l.id FROM pending_voids p CROSS JOIN leases l ON l.standing = p.standing "
      "AND l.id > p.after_lease AND l.id <= p.last_lease WHERE p.standing = ? ORDER BY l.id LIMIT "
      "?",
      {standing, kVoidsPerBatch});
  for (const int64_t lease : batch) {
    // Work meant for one device says something about that device only, so it stands once ended.
    if (db.Exists("SELECT 1 FROM leases l JOIN blocks b ON b.id = l.block WHERE l.id = ? "
                  "AND (l.state = 'active' OR b.for_worker = 0) "
                  "AND NOT EXISTS (SELECT 1 FROM audits WHERE target = l.id AND state = 'agreed')",
                  {lease})) {
      Void(context, lease, reason);
    }
  }
  if (batch.size() < kVoidsPerBatch) {
    db.Run("DELETE FROM pending_voids WHERE standing = ?", {standing});
  } else {
    db.Run("UPDATE pending_voids SET after_lease = ? WHERE standing = ?", {batch.back(), standing});
  }
}

}  // namespace

void Convict(Context& context, int64_t standing, const std::string& reason) {
  Database& db = context.db;
  if (db.Run("UPDATE standings SET quarantine_reason = ?, confirmed_leases = 0 "
             "WHERE id = ? AND quarantine_reason IS NULL",
             {reason, standing}) == 0) {
    return;
  }
  const int64_t owner = db.Int("SELECT owner FROM standings WHERE id = ?", {standing});
  spdlog::warn("quarantined a device of {}: {}", fleet::DescribeStanding(context, standing).owner(),
               reason);
  db.Run("UPDATE owners SET faults = faults + 1, quarantined = faults + 1 >= ? WHERE id = ?",
         {context.policy.faults_per_owner, owner});
  for (const int64_t affected :
       db.Ints("SELECT s.id FROM standings s JOIN owners o ON o.id = s.owner "
               "WHERE o.id = ? AND (s.id = ? OR o.quarantined)",
               {owner, standing})) {
    db.Run("REPLACE INTO pending_voids SELECT ?, 0, coalesce(max(id), 0), ? FROM leases",
           {affected, reason});
    VoidSomeUnconfirmedWork(context, affected);
  }
}

void ContinueVoiding(Context& context) {
  const int64_t standing = context.db.Int("SELECT standing FROM pending_voids");
  if (standing != 0) VoidSomeUnconfirmedWork(context, standing);
}

void Strike(Context& context, int64_t standing, const std::string& reason) {
  context.db.Run("UPDATE standings SET strikes = strikes + 1, confirmed_leases = 0 WHERE id = ?",
                 {standing});
  if (context.db.Int("SELECT strikes FROM standings WHERE id = ?", {standing}) >=
      kStrikesToConvict) {
    Convict(context, standing, reason);
  }
}

void Void(Context& context, int64_t lease, const std::string& reason) {
  const LeaseRow row = leases::Load(context, lease);
  if (row.voided()) return;
  if (row.active()) leases::Release(context, row, reason);
  context.db.Run("UPDATE leases SET state = 'void', note = ? WHERE id = ?", {reason, lease});
  if (row.reported.empty()) return;

  const BlockRow block = spans::LoadBlock(context, row.block);
  for (const Span& span : spans::Within(context, row.block, row.reported)) {
    if (span.lease == lease) spans::Set(context, block, span.tasks, SpanState::kOpen, 0);
  }
  for (const int64_t audit : audits::OfTarget(context, lease, "open")) {
    audits::SetState(context, audit, "cancelled");
  }
  if (row.audit != 0) WithdrawAudit(context, row.audit, reason);
}

void Reinstate(Context& context, int64_t owner) {
  context.db.Run(
      "UPDATE standings SET quarantine_reason = NULL, strikes = 0, confirmed_leases = 0, "
      "shortfall = 0 WHERE owner = ?1 AND (quarantine_reason IS NOT NULL OR strikes > 0 OR "
      "(SELECT quarantined FROM owners WHERE id = ?1))",
      {owner});
  context.db.Run("UPDATE owners SET quarantined = 0, faults = 0 WHERE id = ?", {owner});
}

}  // namespace hailstone::sanctions
