#include "server/collatz/search.h"

#include "common/collatz/codec.h"

namespace hailstone::collatz {
namespace {

Uint128 FirstPositionOr(Database& db, const char* sql, const Search& search) {
  Cursor row = db.Query(sql, {search.id});
  return row.Next() ? row.Wide() : search.planned_to;
}

void AppendStairs(Database& db, int64_t campaign, Uint128 limit, std::vector<Stair>& stairs) {
  for (Cursor row = db.Query("SELECT n, delay FROM stairs WHERE campaign = ? AND n < ? ORDER BY n",
                             {campaign, limit});
       row.Next();) {
    const Stair stair{row.Wide(), row.Uint32()};
    if (stairs.empty() || stair.delay > stairs.back().delay) stairs.push_back(stair);
  }
}

}  // namespace

Search LoadSearch(Database& db, int64_t campaign) {
  Cursor row = db.Query(
      "SELECT steps = 'shortcut', engine = 'exhaustive', min_delay, selection, lo, hi, planned_to, "
      "basis, basis_frontier, basis_campaign, basis_staircase FROM collatz_campaigns "
      "WHERE campaign = ?",
      {campaign});
  if (!row.Next()) {
    throw Failure(absl::InvalidArgumentError("there is no Collatz campaign " +
                                             std::to_string(static_cast<uint64_t>(campaign))));
  }
  Search search;
  search.id = campaign;
  Question& question = search.question;
  question.steps = row.Bool() ? Steps::kShortcut : Steps::kStandard;
  question.engine = row.Bool() ? Engine::kExhaustive : Engine::kBounded;
  question.min_delay = row.OptionalInt();
  if (auto selection = row.Parsed<v1::TaskSelection>(); selection.has_geometry()) {
    question.selection = std::move(selection);
  }
  question.lo = row.Wide();
  question.hi = row.Wide();
  search.planned_to = row.Wide();
  search.basis = {row.Text(), row.Wide(), row.Int(), row.Parsed<v1::Staircase>()};
  return search;
}

Uint128 SearchedTo(Database& db, const Search& search) {
  return FirstPositionOr(db,
                         "SELECT position FROM blocks INDEXED BY unsearched_blocks "
                         "WHERE campaign = ? AND for_worker = 0 AND tasks_unreported > 0 "
                         "AND NOT superseded ORDER BY position LIMIT 1",
                         search);
}

Uint128 VerifiedTo(Database& db, const Search& search) {
  return FirstPositionOr(db,
                         "SELECT position FROM blocks INDEXED BY unverified_blocks "
                         "WHERE campaign = ? AND for_worker = 0 AND tasks_unverified > 0 "
                         "AND NOT superseded ORDER BY position LIMIT 1",
                         search);
}

std::vector<Stair> KnownStairs(Database& db, const Search& search, Uint128 limit) {
  std::vector<Stair> stairs;
  const Basis& basis = search.basis;
  if (basis.source == "published") stairs = OrFail(FromProto(basis.published)).stairs;
  // Read afresh, so that a correction to that campaign reaches this one.
  if (basis.campaign != 0) AppendStairs(db, basis.campaign, basis.frontier, stairs);
  std::erase_if(stairs, [&](const Stair& stair) { return stair.n >= limit; });
  AppendStairs(db, search.id, limit, stairs);
  return stairs;
}

bool AddStair(Database& db, int64_t campaign, const Stair& hit) {
  if (db.Exists("SELECT 1 FROM (SELECT delay FROM stairs WHERE campaign = ? AND n <= ? "
                "ORDER BY n DESC LIMIT 1) WHERE delay >= ?",
                {campaign, hit.n, hit.delay})) {
    return false;
  }
  // The plan's threshold may date from before a correction to the basis.
  if (db.Exists("SELECT 1 FROM collatz_campaigns c JOIN stairs s ON s.campaign = c.basis_campaign "
                "WHERE c.campaign = ? AND s.n < c.basis_frontier AND s.delay >= ?",
                {campaign, hit.delay})) {
    return false;
  }
  DropStairsBeatenBy(db, campaign, hit);
  db.Run("INSERT INTO stairs VALUES (?, ?, ?)", {campaign, hit.n, hit.delay});
  return true;
}

void DropStairsBeatenBy(Database& db, int64_t campaign, const Stair& hit) {
  db.Run("DELETE FROM stairs WHERE campaign = ? AND n > ? AND delay <= ?",
         {campaign, hit.n, hit.delay});
}

}  // namespace hailstone::collatz
