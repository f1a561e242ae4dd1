#include "server/scheduling/spans.h"

#include <algorithm>
#include <array>

#include "server/campaigns.h"

namespace hailstone::spans {
namespace {

constexpr std::array<const char*, 5> kStateNames = {"open", "leased", "reported", "verified",
                                                    "confirmed"};

Span ReadSpan(Cursor& row) {
  Span span{.tasks = {row.Int(), row.Int()}};
  const std::string name = row.Text();
  const auto* named = std::find(kStateNames.begin(), kStateNames.end(), name);
  span.state = static_cast<SpanState>(named - kStateNames.begin());
  span.lease = row.Int();
  return span;
}

void WriteSpan(Context& context, int64_t block, const Span& span) {
  if (span.tasks.empty()) return;
  context.db.Run("REPLACE INTO spans VALUES (?, ?, ?, ?, ?)",
                 {block, span.tasks.first, span.tasks.end,
                  kStateNames.at(static_cast<size_t>(span.state)), IdOrNull(span.lease)});
}

// Adds a span to the totals, or with a negative `tasks` takes it off them.
void AddToTotals(Context& context, const BlockRow& block, const Span& span, int64_t tasks) {
  if (!span.done()) return;
  const int64_t verified = span.state >= SpanState::kVerified ? tasks : 0;
  const double work = static_cast<double>(tasks) * block.task_work;
  context.db.Run(
      "UPDATE blocks SET tasks_unreported = tasks_unreported - ?, "
      "tasks_unverified = tasks_unverified - ? WHERE id = ?",
      {tasks, verified, block.id});
  context.db.Run(
      "UPDATE campaigns SET work_done = work_done + ?, work_twice = work_twice + ? WHERE id = ?",
      {work, span.state == SpanState::kConfirmed ? work : 0.0, block.campaign});
  context.db.Run(
      "UPDATE owners SET credit = credit + ?, verified_credit = verified_credit + ? "
      "WHERE id = (SELECT owner FROM leases WHERE id = ?)",
      {work, verified != 0 ? work : 0.0, span.lease});
}

std::vector<Span> HeldBy(Context& context, const LeaseRow& lease, SpanState state) {
  std::vector<Span> held = Within(context, lease.block, {lease.reported.first, lease.end_task});
  std::erase_if(held,
                [&](const Span& span) { return span.lease != lease.id || span.state != state; });
  return held;
}

}  // namespace

int64_t AddBlock(Context& context, const BlockRow& block) {
  const int64_t id = context.db.Insert(
      "INSERT INTO blocks (campaign, position, key, for_worker, first_task, end_task, task_work, "
      "tasks_unreported, tasks_unverified) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?6 - ?5, ?6 - ?5)",
      {block.campaign, block.position, context.RandomHex(1), block.for_worker, block.tasks.first,
       block.tasks.end, block.task_work});
  WriteSpan(context, id, {.tasks = block.tasks});
  return id;
}

BlockRow LoadBlock(Context& context, int64_t block) {
  Cursor row = context.db.Query(
      "SELECT campaign, position, key, for_worker, first_task, end_task, task_work, superseded "
      "FROM blocks WHERE id = ?",
      {block});
  row.Expect();
  return {block,      row.Int(), row.Wide(), row.Text(), row.Int(), {row.Int(), row.Int()},
          row.Real(), row.Bool()};
}

void Supersede(Context& context, const BlockRow& block) {
  for (const Span& span : Within(context, block.id, block.tasks)) {
    AddToTotals(context, block, span, -span.tasks.size());
  }
  context.db.Run("DELETE FROM spans WHERE block = ?", {block.id});
  WriteSpan(context, block.id, {.tasks = block.tasks});
  context.db.Run("UPDATE blocks SET superseded = 1 WHERE id = ?", {block.id});
}

std::vector<Span> Within(Context& context, int64_t block, TaskRange tasks) {
  std::vector<Span> found;
  if (tasks.empty()) return found;
  for (Cursor row = context.db.Query(
           "SELECT first_task, end_task, state, lease FROM spans WHERE block = ?1 AND first_task "
           ">= "
           "(SELECT max(first_task) FROM spans WHERE block = ?1 AND first_task <= ?2) "
           "AND first_task < ?3 ORDER BY first_task",
           {block, tasks.first, tasks.end});
       row.Next();) {
    found.push_back(ReadSpan(row));
    found.back().tasks = found.back().tasks.Overlap(tasks);
  }
  return found;
}

Span At(Context& context, int64_t block, int64_t task) {
  return ReadSpan(context.db
                      .Query("SELECT first_task, end_task, state, lease FROM spans WHERE block = ? "
                             "AND first_task <= ? ORDER BY first_task DESC LIMIT 1",
                             {block, task})
                      .Expect());
}

void Set(Context& context, const BlockRow& block, TaskRange tasks, SpanState state, int64_t lease) {
  const Span old = At(context, block.id, tasks.first);
  Span fresh{tasks, state, lease};
  AddToTotals(context, block, old, -tasks.size());
  AddToTotals(context, block, fresh, tasks.size());
  WriteSpan(context, block.id, {{old.tasks.first, tasks.first}, old.state, old.lease});
  WriteSpan(context, block.id, {{tasks.end, old.tasks.end}, old.state, old.lease});

  // Joining a like span below keeps a lease to one row however often it reports.
  if (tasks.first == old.tasks.first && tasks.first > block.tasks.first) {
    const Span below = At(context, block.id, tasks.first - 1);
    if (below.state == state && below.lease == lease) {
      context.db.Run("DELETE FROM spans WHERE block = ? AND first_task = ?",
                     {block.id, tasks.first});
      fresh.tasks.first = below.tasks.first;
    }
  }
  WriteSpan(context, block.id, fresh);
  if (old.done() == fresh.done()) return;
  if (old.done() ||
      context.db.Int("SELECT tasks_unreported FROM blocks WHERE id = ?", {block.id}) == 0) {
    campaigns::Refresh(context, block.campaign);
  }
}

void Move(Context& context, const LeaseRow& lease, SpanState from, SpanState to) {
  for (const Span& span : HeldBy(context, lease, from)) {
    Set(context, LoadBlock(context, lease.block), span.tasks, to, lease.id);
  }
}

bool Holds(Context& context, const LeaseRow& lease, SpanState state) {
  return !HeldBy(context, lease, state).empty();
}

int64_t Claim(Context& context, const BlockRow& block, TaskRange tasks, int64_t lease) {
  int64_t claimed = 0;
  for (const Span& span : Within(context, block.id, tasks)) {
    if (span.done()) continue;
    Set(context, block, span.tasks, SpanState::kReported, lease);
    claimed += span.tasks.size();
  }
  return claimed;
}

}  // namespace hailstone::spans
