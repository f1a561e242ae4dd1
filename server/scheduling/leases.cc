#include "server/scheduling/leases.h"

#include <algorithm>

#include "server/churn.h"
#include "server/scheduling/spans.h"
#include "server/trust/audits.h"

namespace hailstone::leases {
namespace {

// A lease is overdue after this many lease lengths, one of which it may spend fetched ahead.
constexpr int64_t kLengthsUntilOverdue = 3;

int64_t NewDeadline(const Context& context) {
  return context.clock.now_ms() + context.policy.lease_timeout_ms;
}

}  // namespace

int64_t NewDueTime(const Context& context) {
  return context.clock.now_ms() + kLengthsUntilOverdue * context.policy.lease_target_ms;
}

LeaseRow Open(Context& context, const LeaseRow& lease) {
  const int64_t id = context.db.Insert(
      "INSERT INTO leases (public_id, origin, campaign, block, worker, owner, standing, audit, "
      "first_task, next_task, end_task, terms, sequence, state, issued_at, deadline_ms, due_ms) "
      "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?9, ?10, ?11, ?12, 'active', ?13, ?14, ?15)",
      {lease.public_id, IdOrNull(lease.origin), lease.campaign, lease.block, lease.worker,
       lease.owner, lease.standing, IdOrNull(lease.audit), lease.reported.end, lease.end_task,
       lease.terms, lease.sequence, context.clock.wall_seconds(), NewDeadline(context),
       lease.due_ms});
  return Load(context, id);
}

LeaseRow Load(Context& context, int64_t lease) {
  Cursor row = context.db.Query(
      "SELECT public_id, coalesce(origin, id), campaign, block, worker, owner, standing, audit, "
      "first_task, next_task, end_task, terms, sequence, state, due_ms, count, checksum, "
      "working_seconds FROM leases WHERE id = ?",
      {lease});
  row.Expect();
  return {.id = lease,
          .public_id = row.Text(),
          .origin = row.Int(),
          .campaign = row.Int(),
          .block = row.Int(),
          .worker = row.Int(),
          .owner = row.Int(),
          .standing = row.Int(),
          .audit = row.Int(),
          .reported = {row.Int(), row.Int()},
          .end_task = row.Int(),
          .terms = row.Uint32(),
          .sequence = row.Int(),
          .state = row.Text(),
          .due_ms = row.OptionalInt(),
          .tally = {static_cast<uint64_t>(row.Int()), static_cast<uint64_t>(row.Int())},
          .working_seconds = row.Real()};
}

std::optional<LeaseRow> Find(Context& context, const std::string& public_id) {
  const int64_t id = context.db.Int("SELECT max(id) FROM leases WHERE public_id = ?", {public_id});
  if (id == 0) return std::nullopt;
  return Load(context, id);
}

std::vector<LeaseRow> ActiveOf(Context& context, int64_t worker) {
  std::vector<LeaseRow> rows;
  for (const int64_t id :
       context.db.Ints("SELECT id FROM leases WHERE worker = ? AND state = 'active'", {worker})) {
    rows.push_back(Load(context, id));
  }
  return rows;
}

LeaseRow Advance(Context& context, const LeaseRow& lease, const v1::Progress& progress) {
  const v1::StageTimings& timings = progress.timings();
  LeaseRow advanced = lease;
  advanced.reported.end = static_cast<int64_t>(progress.end_task());
  advanced.tally = lease.tally + Tally{progress.count(), progress.checksum()};
  advanced.working_seconds += timings.working_seconds();
  ++advanced.sequence;
  context.db.Run(
      "UPDATE leases SET next_task = ?, sequence = ?, deadline_ms = ?, count = ?, checksum = ?, "
      "working_seconds = ?, build_seconds = build_seconds + ?, sieve_seconds = sieve_seconds + ?, "
      "lookup_seconds = lookup_seconds + ?, test_seconds = test_seconds + ?, "
      "host_seconds = host_seconds + ? WHERE id = ?",
      {advanced.reported.end, advanced.sequence, NewDeadline(context), advanced.tally.count,
       advanced.tally.checksum, advanced.working_seconds, timings.build_seconds(),
       timings.sieve_seconds(), timings.lookup_seconds(), timings.test_seconds(),
       timings.host_seconds(), lease.id});
  return advanced;
}

void Renew(Context& context, const LeaseRow& lease) {
  context.db.Run("UPDATE leases SET deadline_ms = ? WHERE id = ? AND state = 'active'",
                 {NewDeadline(context), lease.id});
}

void Release(Context& context, const LeaseRow& lease, const std::string& note) {
  // Long enough for every other working owner to ask once.
  const int64_t shunned_ms =
      std::min(context.policy.lease_timeout_ms, 2 * context.policy.lease_target_ms);
  context.db.Run("UPDATE leases SET state = 'closed', note = ?, deadline_ms = ? WHERE id = ?",
                 {note, context.clock.now_ms() + shunned_ms, lease.id});
  if (lease.remainder().empty()) return;
  churn::Charge(context, lease.owner);
  spans::Move(context, lease, SpanState::kLeased, SpanState::kOpen);
  if (audits::IsOpen(context, lease.audit)) {
    audits::Enqueue(context, lease.audit, lease.remainder(), lease.id);
  }
}

}  // namespace hailstone::leases
