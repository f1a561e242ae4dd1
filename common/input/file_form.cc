#include "common/input/file_form.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/input/content_lines.h"
#include "common/input/labelled_lines.h"
#include "common/input/listed_start.h"
#include "common/input/table_header.h"
#include "common/input/table_survey.h"
#include "common/input/term_list.h"
#include "common/text.h"

namespace hailstone {
namespace {

// So many groups of one number's digits rise by chance about once in a hundred.
constexpr size_t kRisingGroupsToRefuse = 6;
// In a longer line of terms, some two fit each other by chance.
constexpr size_t kMostCellsInLoneRow = 4;

CellReader ListCells(TextLines rows) {
  return [rows](CellVisitor visit) {
    TextLines rest = rows;
    while (const std::optional<TextLine> line = TakeContent(rest)) {
      RETURN_IF_ERROR(visit({line->number, Bare(line->text)}));
    }
    return absl::OkStatus();
  };
}

// Fails unless every line is an index, one more than the last, and a value.
absl::Status VisitBFile(TextLines rows, CellVisitor visit) {
  std::optional<int64_t> previous;
  while (const std::optional<TextLine> line = TakeContent(rows)) {
    const std::string_view text = Bare(line->text);
    const size_t gap = text.find_first_of(" \t");
    int index = 0;
    if (gap == std::string_view::npos || !absl::SimpleAtoi({text.data(), gap}, &index)) {
      return RefuseLine(line->number,
                        Quoted(text) + " is not an index and a number, as in a b-file");
    }
    if (previous && index != *previous + 1) {
      return RefuseLine(line->number,
                        absl::StrCat("index ", index, " follows ", *previous,
                                     ": a b-file counts up by one, and other columns need "
                                     "a header that names n, or --column"));
    }
    previous = index;
    RETURN_IF_ERROR(visit({line->number, BareCell(text.substr(gap))}));
  }
  return absl::OkStatus();
}

absl::Status CheckIsBFile(TextLines rows) {
  return VisitBFile(rows, [](const StartCell&) { return absl::OkStatus(); });
}

bool EveryLineIs(TextLines rows, bool (*suits)(std::string_view cell)) {
  while (const std::optional<TextLine> line = TakeContent(rows)) {
    if (!suits(Bare(line->text))) return false;
  }
  return true;
}

bool IsStart(std::string_view cell) { return ParseListedStart(cell).ok(); }

bool IsStartOrTwoCells(std::string_view cell) {
  return std::ranges::count_if(cell, [](char c) { return c == ',' || c == ' '; }) == 1 &&
         cell.find_first_not_of("0123456789, ") == std::string_view::npos && IsStart(cell);
}

bool IsStartOrSeveralTerms(std::string_view cell) {
  return std::ranges::count(cell, ',') > 1 && cell.find(",0") == std::string_view::npos &&
         IsStart(cell);
}

bool MayBeStartAndDelay(std::string_view text) {
  const size_t gap = text.find_first_of(", \t");
  if (gap == std::string_view::npos || text.substr(gap + 1).starts_with('0')) return false;
  const absl::StatusOr<mpz_class> start = ParseListedStart(text.substr(0, gap));
  const absl::StatusOr<mpz_class> figure = ParseCell(BareCell(text.substr(gap)));
  return start.ok() && figure.ok() && MayBeDelay(*start, *figure);
}

// Rows of numbers with no header. There must be one.
class BareRows {
 public:
  BareRows(TextLines rows, Doubts& doubts)
      : rows_(rows),
        first_(TakeContent(rows).value()),
        text_(Bare(first_.text)),
        alone_(!PeekContent(rows)),
        doubts_(doubts) {}

  absl::StatusOr<CellReader> Read() {
    const bool terms = IsTermList(rows_) && !EveryLineIs(rows_, IsStart);
    if (terms && (!alone_ || RisingTerms(rows_) > 2)) return TermCells(rows_);
    const absl::Status b_file = CheckIsBFile(rows_);
    if (const auto proven = ProvenTable(terms, b_file.ok())) return *proven;
    if (terms) {
      if (MayBeStartAndDelay(text_)) DoubtOfColumns("is read as two starts");
      return TermCells(rows_);
    }
    if (b_file.ok() && !HasThirdCell()) return AsBFile();
    if (IsStart(text_)) return AsList();
    const Table table = TableWithoutHeader(rows_, LikeliestDelimiter(first_));
    if (RowIn(first_.text, ' ').filled_width == 2 && CheckIsBFile(TextLines(first_.text)).ok()) {
      return b_file;
    }
    // "27 million" and "2,80191E+19" are no rows, and a list's reader says what is wrong with them.
    const bool has_exponent = text_.find("E+") != std::string_view::npos;
    if (table.width < 2 || (table.delimiter == ',' && table.width == 2 && has_exponent) ||
        (table.delimiter == ' ' && !RowIn(first_.text, ' ').ends_in_number)) {
      return ListCells(rows_);
    }
    const TableSurvey survey(table);
    ASSIGN_OR_RETURN(const size_t starts, survey.FindStarts(doubts_));
    if (starts == 1 && survey.MayBeStartsAndDelays()) {
      DoubtOfColumns("is read as a rank and a start");
      doubts_.may_hide_claims = true;
    }
    return survey.Cells(starts);
  }

 private:
  // Spaces in a b-file's number may only group its digits.
  bool HasThirdCell() const {
    return RowIn(first_.text, '\t').filled_width > 2 ||
           (alone_ && RowIn(first_.text, ' ').filled_width > 2 &&
            !IsStart(BareCell(text_.substr(text_.find_first_of(" \t")))));
  }

  // The table that arithmetic shows, if any. It must be plainer where the rows have another
  // reading.
  std::optional<absl::StatusOr<CellReader>> ProvenTable(bool are_terms, bool are_b_file) {
    for (const char delimiter : kDelimiters) {
      const Table table = TableWithoutHeader(rows_, delimiter);
      if (are_terms && table.width > kMostCellsInLoneRow) continue;
      const TableSurvey survey(table);
      const std::optional<size_t> starts = survey.ProvenStarts();
      if (!starts) continue;
      // A false delay among true ones is to be found, and must not make the rows a b-file.
      const bool may_be_b_file = are_b_file && table.width == 2 && !survey.IsAllDelays();
      if (may_be_b_file && !survey.IsMostlyDelays(*starts, 1 - *starts)) continue;
      const bool are_list = EveryLineIs(rows_, IsStart);
      if (are_list && (table.width > 2 || *starts > 0)) continue;
      if (are_terms || (are_list && (alone_ || !survey.IsAllDelays()))) {
        Doubt("is read as a start and its figures");
      } else if (may_be_b_file && *starts == 0) {
        Doubt("is read as a start and its delay; a b-file needs --column 2");
      }
      return survey.Cells(*starts);
    }
    return std::nullopt;
  }

  absl::StatusOr<CellReader> AsBFile() {
    if (EveryLineIs(rows_, IsStart)) {
      return Refuse(
          "may be grouped digits or a b-file's line: put the header 'n' or 'n a(n)' above it, or "
          "give --column");
    }
    const TableSurvey survey(TableWithoutHeader(rows_, ' '));
    const bool may_be_table = survey.ProvenStarts() == 0 || survey.MayBeStartsAndDelays();
    if (may_be_table || (alone_ && MayBeStartAndDelay(text_))) {
      DoubtOfColumns("is read as a b-file's index and number");
      doubts_.may_hide_claims = true;
    }
    return [rows = rows_](CellVisitor visit) { return VisitBFile(rows, visit); };
  }

  absl::StatusOr<CellReader> AsList() {
    constexpr char kRemedy[] =
        ": put a space after each comma of a list, or the header n above a number";
    if (EveryLineIs(rows_, IsStartOrTwoCells)) {
      DoubtOfColumns("is read as one number");
    } else if (IsStartOrSeveralTerms(text_) && IsTermList(rows_)) {
      if (RisingTerms(rows_) >= kRisingGroupsToRefuse) {
        return Refuse(absl::StrCat("may be a list or one number", kRemedy));
      }
      Doubt(absl::StrCat("is read as one number, but may be a list", kRemedy));
    }
    return ListCells(rows_);
  }

  absl::Status Refuse(const std::string& why) const {
    return RefuseLine(first_.number, Quoted(text_) + " " + why);
  }

  void Doubt(const std::string& doubt) { doubts_.Add(first_.number, Quoted(text_) + " " + doubt); }

  void DoubtOfColumns(const std::string& reading) {
    Doubt(reading + "; a start and its delay need the header n,delay, and other columns --column");
    doubts_.may_hide_claims |= MayBeStartAndDelay(text_);
  }

  TextLines rows_;
  TextLine first_;
  std::string_view text_;  // Of the first row.
  bool alone_;
  Doubts& doubts_;
};

// Leaves `lines` as they are if all of them are words.
bool SkipTitle(TextLines& lines, Doubts& doubts) {
  TextLines rows = lines;
  const TextLine top = PeekContent(rows).value();
  std::optional<TextLine> next;
  TextLines from_last_words = rows;
  while ((next = PeekContent(rows)) && IsProse(*next)) {
    from_last_words = rows;
    rows.Take();
  }
  if (!next) return false;
  // "NaN,0" above "2,1" is a row.
  const TextLine last_words = PeekContent(from_last_words).value();
  const char delimiter = LikeliestDelimiter(*next);
  if (const CsvRow words = RowIn(last_words.text, delimiter);
      delimiter != ' ' && words.width > 1 && words.ends_in_number &&
      words.filled_width == RowIn(next->text, delimiter).filled_width) {
    next = last_words;
    rows = from_last_words;
  }
  const bool is_header = NamesStarts(Bare(top.text)) && next->number == top.number + 1;
  if (next->number != top.number && !is_header) {
    doubts.warnings.push_back(absl::StrCat("the text above line ", next->number,
                                           " is taken for a title: ", Quoted(Bare(top.text))));
  }
  lines = rows;
  return true;
}

// A title or a comment can look like a header, and a list or a b-file has no need of one.
std::optional<Table> TableUnderOtherNames(TextLines lines) {
  std::optional<Table> table = TableUnderWords(lines);
  if (table && table->header_in_doubt &&
      (EveryLineIs(table->rows, IsStart) ||
       (table->width == 2 && CheckIsBFile(table->rows).ok()))) {
    return std::nullopt;
  }
  return table;
}

absl::StatusOr<CellReader> CellsInColumn(TextLines lines, size_t column, Doubts& doubts) {
  ASSIGN_OR_RETURN(std::optional<Table> table, TableWithColumn(lines, ""));
  if (!table) table = TableUnderWords(lines);
  if (!table) {
    SkipTitle(lines, doubts);
    table = TableWithoutHeader(lines, LikeliestDelimiter(PeekContent(lines).value()));
  }
  return TableSurvey(*table).Cells(column);
}

}  // namespace

absl::StatusOr<CellReader> FindStartCells(TextLines lines, const std::string& column,
                                          Doubts& doubts) {
  if (TextLines ahead = lines; !PeekContent(ahead)) return ListCells(lines);
  if (IsOeisEntry(lines)) {
    if (column.empty()) return OeisCells(lines);
    return absl::InvalidArgumentError("an OEIS entry has no columns for --column");
  }
  if (int64_t place = 0; absl::SimpleAtoi(column, &place)) {
    if (place >= 1 && std::cmp_less_equal(place, kMostColumns)) {
      return CellsInColumn(lines, place - 1, doubts);
    }
    return absl::InvalidArgumentError(absl::StrCat("--column counts from 1 to ", kMostColumns));
  }
  // First, since a log's line "n = 27" would pass for a header.
  if (IsLabelled(lines, column) && !TableUnderWords(lines))
    return LabelledCells(lines, column, doubts);
  ASSIGN_OR_RETURN(std::optional<Table> table, TableWithColumn(lines, column));
  if (!table) table = column.empty() ? TableUnderOtherNames(lines) : TableUnderWords(lines);
  if (table) {
    const TableSurvey survey(*table);
    if (column.empty()) {
      ASSIGN_OR_RETURN(const size_t starts, survey.FindStarts(doubts));
      return survey.Cells(starts);
    }
    if (const std::optional<size_t> named = ColumnNamed(table->header, column)) {
      return survey.Cells(*named);
    }
  }
  if (!column.empty()) {
    return absl::InvalidArgumentError("no header has a column named " + Quoted(column) +
                                      "; --column also takes a place, counted from 1");
  }
  if (!SkipTitle(lines, doubts)) return ListCells(lines);
  return BareRows(lines, doubts).Read();
}

}  // namespace hailstone
