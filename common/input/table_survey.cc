#include "common/input/table_survey.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/input/content_lines.h"
#include "common/input/listed_start.h"
#include "common/text.h"

namespace hailstone {
namespace {

constexpr size_t kSurveyedRows = 32;
constexpr size_t kSurveyedColumns = 32;
constexpr size_t kLongestSurveyedCell = 100;
// Smaller figures agree by chance, with ranks for one.
constexpr int kLeastTellingFigure = 16;
constexpr size_t kLeastRowsToOverruleName = 3;

std::optional<mpz_class> PlainFigure(std::string_view cell) {
  if (cell.size() > kLongestSurveyedCell ||
      cell.find_first_not_of("0123456789,. _'\"=+") != std::string_view::npos) {
    return std::nullopt;
  }
  absl::StatusOr<mpz_class> value = ParseCell(cell);
  return value.ok() ? std::optional(*std::move(value)) : std::nullopt;
}

template <typename Predicate>
std::optional<size_t> OnlyColumn(size_t width, Predicate suits) {
  std::optional<size_t> found;
  for (size_t column = 0; column < width; ++column) {
    if (!suits(column)) continue;
    if (found) return std::nullopt;
    found = column;
  }
  return found;
}

}  // namespace

TableSurvey::TableSurvey(Table table)
    : table_(std::move(table)), width_(std::min(table_.width, kSurveyedColumns)) {
  TextLines lines = table_.rows;
  while (width_ > 1 && rows_.size() < kSurveyedRows && PeekContent(lines)) {
    const CsvRow row = TakeCsvRow(lines, table_.delimiter).value_or(CsvRow{});
    std::vector<Figure>& figures = rows_.emplace_back(width_);
    for (size_t column = 0; column < width_; ++column) {
      Figure& figure = figures[column];
      figure.looks_numeric = LooksNumeric(row[column]);
      figure.value = PlainFigure(BareCell(row[column]));
      if (figure.value > 0) figure.path = collatz::FollowTrajectory(*figure.value);
    }
  }
}

size_t TableSurvey::Agreement(size_t starts, size_t column, ClaimKind kind) const {
  if (starts == column || std::max(starts, column) >= width_) return 0;
  size_t agreeing = 0;
  bool telling = false;
  for (const std::vector<Figure>& row : rows_) {
    const Figure& start = row[starts];
    const std::optional<mpz_class>& figure = row[column].value;
    if (!start.path || !figure || !Holds({kind, *figure}, *start.value, *start.path)) continue;
    ++agreeing;
    telling = telling || (*figure >= kLeastTellingFigure && figure != start.value);
  }
  return telling ? agreeing : 0;
}

std::optional<ClaimKind> TableSurvey::ProvenClaim(size_t starts, size_t column) const {
  for (const ClaimKind kind :
       {ClaimKind::kDelay, ClaimKind::kShortcutDelay, ClaimKind::kGlide, ClaimKind::kPeak}) {
    // Half is enough, since the rest may be the false claims that are to be found.
    const size_t agreeing = Agreement(starts, column, kind);
    if (agreeing > 0 && 2 * agreeing >= rows_.size()) return kind;
  }
  return std::nullopt;
}

bool TableSurvey::IsAllDelays() const {
  return !rows_.empty() && Agreement(0, 1, ClaimKind::kSteps) == rows_.size();
}

std::optional<size_t> TableSurvey::ProvenStarts() const {
  return OnlyColumn(width_, [this](size_t starts) {
    for (size_t column = 0; column < width_; ++column) {
      if (ProvenClaim(starts, column)) return true;
    }
    return false;
  });
}

bool TableSurvey::MayHoldStarts(size_t column) const {
  if (ClaimNamed(table_.header[column])) return false;
  bool numeric = false;
  bool counts_from_0 = rows_.size() > 1;
  bool counts_from_1 = counts_from_0;
  for (size_t i = 0; i < rows_.size(); ++i) {
    const Figure& figure = rows_[i][column];
    numeric = numeric || figure.looks_numeric;
    counts_from_0 = counts_from_0 && figure.value == i;
    counts_from_1 = counts_from_1 && figure.value == i + 1;
  }
  // Under a header that names claims, 1, 2, 3 may well be the starts.
  const bool has_claims = std::ranges::any_of(
      table_.header.cells, [](const std::string& name) { return ClaimNamed(name).has_value(); });
  return numeric && (has_claims || !(counts_from_0 || counts_from_1));
}

absl::StatusOr<size_t> TableSurvey::FindStarts() const {
  std::optional<size_t> starts = OnlyColumn(table_.header.cells.size(), [this](size_t column) {
    return NamesStarts(table_.header[column]);
  });
  // "Number" may head a column of ranks.
  if (const std::optional<size_t> proven = ProvenStarts();
      proven && (!starts || rows_.size() >= kLeastRowsToOverruleName)) {
    starts = proven;
  }
  if (!starts && width_ == table_.width) {
    starts = OnlyColumn(width_, [this](size_t column) { return MayHoldStarts(column); });
  }
  if (starts) return *starts;
  if (table_.header.width == 0) {
    return RefuseLine(table_.line,
                      absl::StrCat("there are several columns, and no header names n: say which "
                                   "holds the starts with --column, from 1 to ",
                                   table_.width));
  }
  return RefuseLine(table_.line, "the header has no column named n: say which of " +
                                     Quoted(absl::StrJoin(table_.header.cells, ", ")) +
                                     " holds the starts with --column");
}

absl::StatusOr<CellReader> TableSurvey::Cells(size_t starts, Doubts& doubts) const {
  if (starts >= table_.width) {
    return RefuseLine(table_.line, absl::StrCat("--column ", starts + 1,
                                                " is past the last column, ", table_.width));
  }
  TableColumns columns{starts};
  for (size_t column = 0; column < std::min(table_.width, kMostColumns); ++column) {
    std::optional<ClaimKind> kind = ClaimNamed(table_.header[column]);
    // "Steps" may count those of a glide.
    if (!kind || kind == ClaimKind::kSteps) {
      if (const std::optional<ClaimKind> proven = ProvenClaim(starts, column)) kind = proven;
    }
    if (kind && column != starts) columns.claims.emplace_back(column, *kind);
  }
  if (table_.header.width == 0 && columns.claims.empty() && starts + 1 < width_) {
    const std::optional<mpz_class>& start = rows_.front()[starts].value;
    const std::optional<mpz_class>& figure = rows_.front()[starts + 1].value;
    if (figure && (!start || MayBeDelay(*start, *figure))) {
      doubts.Add(table_.line, absl::StrCat("column ", starts + 2,
                                           " is not compared: it has no name, "
                                           "and most of its figures are not the starts' delays"));
      doubts.may_hide_claims = true;
    }
  }
  return TableCells(table_, std::move(columns));
}

}  // namespace hailstone
