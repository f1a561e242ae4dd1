#include "common/input/table_survey.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/input/content_lines.h"
#include "common/input/listed_start.h"
#include "common/input/table_header.h"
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

bool TableSurvey::IsMostlyDelays(size_t starts, size_t column) const {
  return rows_.size() > 1 && 2 * Agreement(starts, column, ClaimKind::kSteps) > rows_.size();
}

bool TableSurvey::MayBeStartsAndDelays() const {
  if (rows_.empty() || table_.width != 2) return false;
  // Records rise, and their ranks begin at 1.
  bool like_records = rows_.size() > 1 && rows_.front()[0].value == 1;
  for (size_t i = 0; i < rows_.size(); ++i) {
    const Figure& start = rows_[i][0];
    const std::optional<mpz_class>& figure = rows_[i][1].value;
    if (!start.path || !figure || !MayBeDelay(*start.value, *figure)) return false;
    like_records = like_records && (i == 0 || figure > rows_[i - 1][1].value);
  }
  return !like_records;
}

std::optional<size_t> TableSurvey::ProvenStarts() const {
  return OnlyColumn(width_, [this](size_t starts) {
    if (ClaimNamed(table_.header[starts])) return false;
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

bool TableSurvey::Counts(size_t column) const {
  if (column >= width_ || rows_.empty()) return false;
  const auto counts_by = [&](int step) {
    for (size_t i = 1; i < rows_.size(); ++i) {
      const std::optional<mpz_class>& last = rows_[i - 1][column].value;
      if (!last || rows_[i][column].value != mpz_class(*last + step)) return false;
    }
    return true;
  };
  return counts_by(1) || counts_by(-1);
}

// "n" and "Number" may head a column of ranks.
size_t TableSurvey::StartsDespiteName(size_t named) const {
  const std::optional<size_t> proven = ProvenStarts();
  if (proven == named) return named;
  const bool counts = Counts(named);
  if (proven && (rows_.size() >= kLeastRowsToOverruleName || (counts && rows_.size() > 1))) {
    return *proven;
  }
  if (!counts) return named;
  const auto also_names_starts = [&](size_t column) {
    const std::string_view name = table_.header[column];
    return column != named && (NamesStarts(name) || NamesSequence(name)) &&
           rows_.front()[column].looks_numeric;
  };
  return OnlyColumn(width_, also_names_starts).value_or(named);
}

absl::StatusOr<size_t> TableSurvey::FindStarts(Doubts& doubts) const {
  if (const std::optional<size_t> term = ColumnNamed(table_.header, "a(n)")) return *term;
  std::optional<size_t> named = ColumnNamed(table_.header, "n");
  if (!named) {
    named = OnlyColumn(table_.header.cells.size(),
                       [this](size_t column) { return NamesStarts(table_.header[column]); });
  }
  if (named) {
    const size_t starts = StartsDespiteName(*named);
    if (starts != *named) {
      doubts.Add(table_.line,
                 absl::StrCat("the starts are taken from ", NameOfColumn(table_, starts), ", not ",
                              NameOfColumn(table_, *named), "; --column chooses another"));
    }
    return starts;
  }
  std::optional<size_t> starts = ProvenStarts();
  if (!starts && width_ == table_.width) {
    starts = OnlyColumn(width_, [this](size_t column) { return MayHoldStarts(column); });
  }
  if (starts) return *starts;
  if (table_.header.width == 0 && rows_.size() == 1) {
    return RefuseLine(table_.line,
                      absl::StrCat("this may be a list or one row of a table: put a comma and a "
                                   "space between the starts of a list, or say which column holds "
                                   "the start with --column, from 1 to ",
                                   table_.width));
  }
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

// Where the name has several meanings, or none, the figures say which is meant.
std::optional<ClaimKind> TableSurvey::ClaimIn(size_t starts, size_t column) const {
  const std::optional<ClaimKind> named = ClaimNamed(table_.header[column]);
  if (named == ClaimKind::kLength &&
      2 * Agreement(starts, column, ClaimKind::kTerms) > rows_.size()) {
    return ClaimKind::kTerms;
  }
  // "Steps" may count those of a glide.
  const bool is_loose = !named || named == ClaimKind::kSteps || named == ClaimKind::kLength ||
                        named == ClaimKind::kStoppingTime;
  const std::optional<ClaimKind> proven = is_loose ? ProvenClaim(starts, column) : std::nullopt;
  return proven ? proven : named;
}

absl::StatusOr<CellReader> TableSurvey::Cells(size_t starts) const {
  if (starts >= table_.width) {
    return RefuseLine(table_.line, absl::StrCat("--column ", starts + 1,
                                                " is past the last column, ", table_.width));
  }
  TableColumns columns{starts};
  for (size_t column = 0; column < std::min(table_.width, kMostColumns); ++column) {
    if (column == starts) continue;
    const bool holds_ranks = column < starts && rows_.size() > 1 && Counts(column);
    if (const std::optional<ClaimKind> kind = ClaimIn(starts, column)) {
      columns.claims.emplace_back(column, *kind);
    } else if (!holds_ranks && !NamesAside(table_.header[column])) {
      columns.unknown.push_back(column);
    }
  }
  return TableCells(table_, std::move(columns));
}

}  // namespace hailstone
