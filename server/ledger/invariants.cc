#include "server/ledger/invariants.h"

#include <array>

namespace hailstone {
namespace {

// Each gives a sentence for every breach of one invariant.
constexpr std::array kInvariants = {
    "SELECT 'the file is damaged: ' || quick_check FROM pragma_quick_check WHERE quick_check <> "
    "'ok'",

    R"(SELECT format('block %d has a gap or an overlap at task %d', block, first_task)
       FROM (SELECT s.block, s.first_task, s.end_task,
                    lag(s.end_task, 1, b.first_task) OVER ordered AS below,
                    lead(s.first_task, 1, b.end_task) OVER ordered AS above
             FROM spans s JOIN blocks b ON b.id = s.block
             WINDOW ordered AS (PARTITION BY s.block ORDER BY s.first_task))
       WHERE first_task <> below OR end_task <> above OR end_task <= first_task)",

    R"(SELECT format('block %d''s totals are not those of its tasks', b.id)
       FROM blocks b LEFT JOIN spans s ON s.block = b.id WHERE NOT b.superseded GROUP BY b.id
       HAVING count(s.block) = 0
         OR b.tasks_unreported <> sum((s.end_task - s.first_task) * (s.state IN ('open', 'leased')))
         OR b.tasks_unverified <>
            sum((s.end_task - s.first_task) * (s.state NOT IN ('verified', 'confirmed'))))",

    R"(SELECT format('block %d: no attempt reported the tasks from %d', s.block, s.first_task)
       FROM spans s LEFT JOIN leases l ON l.id = s.lease JOIN blocks b ON b.id = s.block
       WHERE s.state NOT IN ('open', 'leased') AND (l.id IS NULL OR (b.for_worker = 0 AND
         (l.block <> s.block OR l.state = 'void' OR s.first_task < l.first_task
          OR s.end_task > l.next_task))))",

    R"(SELECT format('block %d: no lease holds the tasks from %d', s.block, s.first_task)
       FROM spans s LEFT JOIN leases l ON l.id = s.lease
       WHERE s.state = 'leased' AND l.state IS NOT 'active')",

    R"(SELECT format('block %d: no audit stands behind the tasks from %d', s.block, s.first_task)
       FROM spans s JOIN leases l ON l.id = s.lease
       WHERE (s.state = 'confirmed' OR (s.state = 'reported' AND l.state <> 'active'))
         AND NOT EXISTS (SELECT 1 FROM audits WHERE target = s.lease
                         AND iif(s.state = 'confirmed', state = 'agreed',
                                 state IN ('open', 'disputed'))))",

    R"(SELECT format('audit %d does not cover attempt %d', a.id, a.target)
       FROM audits a JOIN leases t ON t.id = a.target
       WHERE a.state IN ('open', 'agreed') AND t.next_task - t.first_task <>
         (SELECT coalesce(sum(iif(state = 'active', end_task, next_task) - first_task), 0)
          FROM leases WHERE audit = a.id AND state <> 'void' AND owner <> t.owner) +
         (SELECT coalesce(sum(end_task - first_task), 0) FROM audit_queue WHERE audit = a.id))",

    // Credit is a floating-point sum, so its rounding follows the most that was ever added.
    R"(SELECT format('owner %d''s credit is not its coverage', o.id)
       FROM owners o LEFT JOIN (
         SELECT l.owner, total((s.end_task - s.first_task) * b.task_work) AS work
         FROM spans s JOIN leases l ON l.id = s.lease JOIN blocks b ON b.id = s.block
         WHERE s.state NOT IN ('open', 'leased') GROUP BY l.owner) c ON c.owner = o.id
       WHERE abs(o.credit - coalesce(c.work, 0)) >
         1e-9 * (SELECT total((end_task - first_task) * task_work) FROM blocks))",

    R"(SELECT format('owner %d''s audit credit is not that of its audits', o.id)
       FROM owners o LEFT JOIN (SELECT owner, total(audit_credit) AS work FROM leases
                                WHERE state <> 'void' GROUP BY owner) c ON c.owner = o.id
       WHERE abs(o.audit_credit - coalesce(c.work, 0)) >
         1e-9 * (SELECT total((end_task - first_task) * task_work) FROM blocks))",

    R"(SELECT format('attempt %d is an unapproved owner''s, and is an audit or passed without one',
                     l.id)
       FROM leases l JOIN owners o ON o.id = l.owner
       WHERE o.unapproved AND (l.audit IS NOT NULL OR l.id IN
         (SELECT lease FROM spans WHERE state = 'verified')))",

    R"(SELECT format('attempt %d has %d of the %d hits and witnesses that it reported', id, kept,
                     findings)
       FROM (SELECT id, findings, (SELECT count(*) FROM hits WHERE lease = l.id) +
                                  (SELECT count(*) FROM witnesses WHERE lease = l.id) AS kept
             FROM leases l)
       WHERE kept <> findings)",
};

}  // namespace

void Invariants::Check(const std::function<void(std::string)>& complain) const {
  for (const char* invariant : kInvariants) {
    for (Cursor row = db_.Query(invariant); row.Next();) complain(row.Text());
  }
}

RowCounts Invariants::CountRows() const {
  return {.blocks = db_.Int("SELECT count(*) FROM blocks WHERE NOT superseded"),
          .spans = db_.Int("SELECT count(*) FROM spans"),
          .hits = db_.Int("SELECT count(*) + (SELECT count(*) FROM unfiled_hits) FROM hits"),
          .witnesses = db_.Int("SELECT count(*) FROM witnesses")};
}

}  // namespace hailstone
