#include "server/collatz/views.h"

#include <algorithm>

#include "common/collatz/codec.h"
#include "server/collatz/search.h"
#include "server/paging.h"
#include "server/scheduling/spans.h"

namespace hailstone::collatz {
namespace {

constexpr int64_t kMaxOpenBlocks = 32;
constexpr int64_t kMapCells = 64;

char LetterOf(Database& db, const Span& span) {
  if (span.state == SpanState::kOpen) return 'o';
  if (span.state == SpanState::kLeased) return 'l';
  if (span.state != SpanState::kReported) return 'v';
  return db.Exists("SELECT 1 FROM audits WHERE target = ? AND state IN ('open', 'disputed')",
                   {span.lease})
             ? 'a'
             : 'r';
}

// Sampled, so that its cost does not grow with the number of leases.
std::string MapOf(Context& context, const BlockRow& block) {
  const int64_t cells = std::min(kMapCells, block.tasks.size());
  std::string map;
  for (int64_t cell = 0; cell < cells; ++cell) {
    const auto offset = static_cast<int64_t>(cell * Uint128(block.tasks.size()) / cells);
    map += LetterOf(context.db, spans::At(context, block.id, block.tasks.first + offset));
  }
  return map;
}

v1::OpenBlock DescribeBlock(Context& context, int64_t id) {
  const BlockRow block = spans::LoadBlock(context, id);
  Cursor row = context.db.Query(
      "SELECT task_id_kernel2, revision, k, task_size, task_size_kernel2, hi, tasks_unreported, "
      "tasks_unverified FROM collatz_blocks JOIN blocks ON id = block WHERE block = ?",
      {id});
  v1::OpenBlock description;
  description.set_task_id_kernel2(row.Expect().Text());
  description.set_revision(row.Uint32());
  *description.mutable_geometry() = ToProto(Geometry{row.Uint32(), row.Uint32(), row.Uint32()});
  description.set_lo(ToDecimal(block.position));
  description.set_hi(ToDecimal(row.Wide()));
  description.set_tasks(block.tasks.size());
  description.set_tasks_done(block.tasks.size() - row.Int());
  description.set_tasks_verified(block.tasks.size() - row.Int());
  description.set_map(MapOf(context, block));
  return description;
}

// Below this, every stair is a record, or every hit is listed.
Uint128 CertainBelow(Database& db, const Search& search) {
  const Uint128 verified_to = VerifiedTo(db, search);
  const Basis& basis = search.basis;
  if (basis.campaign != 0 && VerifiedTo(db, LoadSearch(db, basis.campaign)) < basis.frontier)
    return 0;
  if (search.question.IsListing()) return verified_to;
  if (search.HasGap()) return 0;
  Cursor unresolved = db.Query(
      "SELECT n FROM hits INDEXED BY unresolved_hits WHERE campaign = ? AND delay IS NULL "
      "ORDER BY n LIMIT 1",
      {search.id});
  return unresolved.Next() ? std::min(verified_to, unresolved.Wide()) : verified_to;
}

}  // namespace

v1::CollatzProgress DescribeProgress(Context& context, int64_t campaign, bool open_ended) {
  Database& db = context.db;
  const Search search = LoadSearch(db, campaign);
  v1::CollatzProgress progress;
  progress.set_from(ToDecimal(search.question.lo));
  if (!open_ended) progress.set_to(ToDecimal(search.question.hi));
  progress.set_searched_to(ToDecimal(SearchedTo(db, search)));
  progress.set_verified_to(ToDecimal(VerifiedTo(db, search)));
  progress.set_basis(search.basis.source);
  progress.set_basis_frontier(
      ToDecimal(search.question.selection ? search.question.lo : search.basis.frontier));
  for (const int64_t block :
       db.Ints("SELECT id FROM blocks INDEXED BY unverified_blocks WHERE campaign = ? "
               "AND tasks_unverified > 0 AND NOT superseded ORDER BY tasks_unreported = 0, "
               "position LIMIT ?",
               {campaign, kMaxOpenBlocks})) {
    *progress.add_open_blocks() = DescribeBlock(context, block);
  }
  progress.set_unresolved(
      db.Int("SELECT count(DISTINCT n) FROM hits INDEXED BY unresolved_hits WHERE campaign = ? AND "
             "delay IS NULL",
             {campaign}));
  return progress;
}

v1::RecordsResponse ListRecords(Database& db, const v1::RecordsRequest& request) {
  const Search search = LoadSearch(db, static_cast<int64_t>(request.campaign_id()));
  const auto bound = [](const char* name, const std::string& digits, Uint128 otherwise) {
    return digits.empty() ? otherwise : std::min(OrFail(WideField(name, digits)), kStartLimit);
  };
  const size_t limit = PageSize(request.limit(), 10'000);
  const Uint128 certain_below = CertainBelow(db, search);
  // With min(), SQLite takes the other columns from the row of the first finder.
  Cursor row = db.Query(
      "SELECT h.n, h.delay, h.shortcut_delay, min(h.found_at), (SELECT o.name FROM leases l "
      "JOIN owners o ON o.id = l.owner WHERE l.id = h.lease) FROM hits h "
      "WHERE h.campaign = ?1 AND h.n >= ?2 AND h.n < ?3 AND (h.delay IS NULL OR iif(?4 IS NULL, "
      "EXISTS (SELECT 1 FROM stairs s WHERE s.campaign = ?1 AND s.n = h.n), "
      "iif(?5, h.shortcut_delay, h.delay) >= ?4)) GROUP BY h.n ORDER BY h.n",
      {search.id, bound("from", request.from(), 1), bound("to", request.to(), kStartLimit),
       search.question.min_delay, search.question.steps == Steps::kShortcut});
  v1::RecordsResponse response;
  while (row.Next()) {
    const Uint128 n = row.Wide();
    if (std::cmp_equal(response.records_size(), limit)) {
      response.set_next_from(ToDecimal(n));
      break;
    }
    v1::Record& record = *response.add_records();
    record.set_n(ToDecimal(n));
    record.set_status(row.NextIsNull()    ? "unresolved"
                      : n < certain_below ? "verified"
                                          : "candidate");
    record.set_delay(row.Uint32());
    record.set_shortcut_delay(row.Uint32());
    record.set_found_at(row.Int());
    record.set_finder(row.Text());
  }
  return response;
}

}  // namespace hailstone::collatz
