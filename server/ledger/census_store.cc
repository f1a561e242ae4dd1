#include "server/ledger/census_store.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/collatz/codec.h"

namespace hailstone {

std::optional<CensusRow> CensusStore::Load(CampaignId campaign) const {
  Cursor row = db_.Query(
      "SELECT steps = 'shortcut', curve, ceiling_height, reach, walk_reach, settled_to, forks "
      "FROM censuses JOIN collatz_campaigns USING (campaign) WHERE campaign = ?",
      {campaign});
  if (!row.Next()) return std::nullopt;
  CensusRow loaded{
      .census = {.steps = row.Bool() ? collatz::Steps::kShortcut : collatz::Steps::kStandard,
                 .curve = collatz::FromProto(row.Parsed<v1::Curve>()),
                 .ceiling_height = row.Uint32(),
                 .reach = row.Wide()},
      .walk_reach = row.Wide(),
      .settled_to = row.Wide(),
      .forks = row.Real()};
  const collatz::Census& census = loaded.census;
  if (!ValidateCurve(census.curve, census.reach).ok() ||
      census.ceiling_height > collatz::kMaxCeilingHeight || loaded.walk_reach == 0 ||
      loaded.walk_reach > census.reach) {
    throw Failure(
        absl::DataLossError(absl::StrCat("the curve of campaign ", campaign.value, " is damaged")));
  }
  return loaded;
}

std::optional<Uint128> CensusStore::SettledTo(CampaignId campaign) const {
  return db_.First("SELECT settled_to FROM censuses WHERE campaign = ?", {campaign}, &Cursor::Wide);
}

void CensusStore::Start(CampaignId campaign, const collatz::Census& census, Uint128 walk_reach,
                        Uint128 settled_to) {
  db_.Run(
      "INSERT INTO censuses VALUES (?1, ?2, ?3, ?4, ?5, ?6, 0, 0) ON CONFLICT DO UPDATE SET curve "
      "= ?2, "
      "ceiling_height = ?3, reach = ?4, walk_reach = ?5, settled_to = ?6, forks = 0",
      {campaign, Blob{collatz::ToProto(census.curve).SerializeAsString()}, census.ceiling_height,
       census.reach, walk_reach, settled_to});
  db_.Run("DELETE FROM walk_bases WHERE campaign = ?", {campaign});
  db_.Run("DELETE FROM walk_pieces WHERE campaign = ?", {campaign});
  AddPiece(campaign, settled_to, {}, 0);
}

void CensusStore::SetSettledTo(CampaignId campaign, Uint128 settled_to) {
  db_.Run("UPDATE censuses SET settled_to = ? WHERE campaign = ?", {settled_to, campaign});
}

void CensusStore::AddForks(CampaignId campaign, uint64_t forks) {
  db_.Run("UPDATE censuses SET forks = forks + ? WHERE campaign = ?", {forks, campaign});
}

double CensusStore::OwnForks(CampaignId campaign) const {
  return db_.Query("SELECT total(own_forks) FROM censuses WHERE campaign = ?", {campaign})
      .Expect()
      .Real();
}

void CensusStore::AddOwnForks(CampaignId campaign, uint64_t forks) {
  db_.Run("UPDATE censuses SET own_forks = own_forks + ? WHERE campaign = ?", {forks, campaign});
}

collatz::LeastStarts CensusStore::Least(CampaignId campaign) const {
  collatz::LeastStarts least;
  for (Cursor row = db_.Query("SELECT n, delay FROM least_starts WHERE campaign = ?", {campaign});
       row.Next();) {
    const collatz::Stair start{.n = row.Wide(), .delay = row.Uint32()};
    // They are kept in an array by delay.
    if (start.delay > 2 * collatz::kDefaultStepBudget) {
      throw Failure(absl::DataLossError(
          absl::StrCat("the least starts of campaign ", campaign.value, " are damaged")));
    }
    least.Add(start);
  }
  return least;
}

Uint128 CensusStore::AddStarts(CampaignId campaign, std::span<const collatz::Stair> starts) {
  Uint128 least_kept = collatz::LeastStarts::kNone;
  for (const collatz::Stair& start : starts) {
    const bool kept = db_.Run(
                          "INSERT INTO least_starts VALUES (?1, ?2, ?3) "
                          "ON CONFLICT DO UPDATE SET n = ?3 WHERE ?3 < n",
                          {campaign, start.delay, start.n}) > 0;
    if (kept) least_kept = std::min(least_kept, start.n);
  }
  return least_kept;
}

bool CensusStore::AddBase(CampaignId campaign, Uint128 value) {
  return db_.Run("INSERT OR IGNORE INTO walk_bases VALUES (?, ?)", {campaign, value}) > 0;
}

bool CensusStore::HasBase(CampaignId campaign, Uint128 value) const {
  return db_.Exists("SELECT 1 FROM walk_bases WHERE campaign = ? AND n = ?", {campaign, value});
}

std::vector<WalkPiece> CensusStore::Pieces(CampaignId campaign) const {
  return db_.Rows(
      "SELECT id, branches = '', expected_forks FROM walk_pieces WHERE campaign = ? "
      "ORDER BY holds, id",
      {campaign}, [](Cursor& row) {
        return WalkPiece{.id = {row.Int()}, .begins = row.Bool(), .expected_forks = row.Real()};
      });
}

std::vector<collatz::Branch> CensusStore::BranchesOf(WalkPieceId piece) const {
  const std::string text =
      db_.Query("SELECT branches FROM walk_pieces WHERE id = ?", {piece}).Expect().Text();
  std::vector<collatz::Branch> branches;
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    const std::vector<std::string> cells = absl::StrSplit(line, ' ');
    collatz::Branch& branch = branches.emplace_back();
    branch.value = FromDecimal(cells[0]).value_or(0);
    if (cells.size() != 3 || branch.value < 3 || !absl::SimpleAtoi(cells[1], &branch.delay) ||
        !absl::SimpleAtoi(cells[2], &branch.gap) || branch.gap >= collatz::kFlyerSteps) {
      throw Failure(
          absl::DataLossError(absl::StrCat("piece ", piece.value, " of a walk is damaged")));
    }
  }
  return branches;
}

std::optional<Uint128> CensusStore::HeldAt(CampaignId campaign) const {
  return db_.First("SELECT holds FROM walk_pieces WHERE campaign = ? ORDER BY holds", {campaign},
                   &Cursor::Wide);
}

void CensusStore::AddPiece(CampaignId campaign, Uint128 holds,
                           std::span<const collatz::Branch> branches, double expected_forks) {
  std::string text;
  for (const auto& [value, delay, gap] : branches) {
    absl::StrAppend(&text, ToDecimal(value), " ", delay, " ", gap, "\n");
  }
  db_.Run("INSERT INTO walk_pieces (campaign, holds, branches, expected_forks) VALUES (?, ?, ?, ?)",
          {campaign, holds, text, expected_forks});
}

std::optional<Uint128> CensusStore::RemovePiece(WalkPieceId piece) {
  const auto holds =
      db_.First("SELECT holds FROM walk_pieces WHERE id = ?", {piece}, &Cursor::Wide);
  db_.Run("DELETE FROM walk_pieces WHERE id = ?", {piece});
  return holds;
}

void CensusStore::Hold(CampaignId campaign, Uint128 limit) {
  db_.Run("UPDATE walk_pieces SET holds = ?2 WHERE campaign = ?1 AND holds > ?2",
          {campaign, limit});
  db_.Run("UPDATE censuses SET settled_to = ?2 WHERE campaign = ?1 AND settled_to > ?2",
          {campaign, limit});
}

}  // namespace hailstone
