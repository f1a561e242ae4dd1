#include "common/input/table_cells.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/input/csv_row.h"
#include "common/input/listed_start.h"
#include "common/text.h"

namespace hailstone {
namespace {

// The space stands for any run of white space.
constexpr char kDelimiters[] = {'\t', ';', ',', '|', ' '};
constexpr char kPadding[] = " \t,;|";
// Rows of titles and notes that may stand above a header.
constexpr size_t kMostTitleLines = 1000;

// The line as a row by itself; empty if a quote is left open.
CsvRow RowIn(const TextLine& line, char delimiter) {
  TextLines alone(line.text);
  return TakeCsvRow(alone, delimiter).value_or(CsvRow{});
}

size_t FilledWidth(const TextLine& line, char delimiter) {
  return RowIn(line, delimiter).filled_width;
}

// What a spreadsheet saves for a number that it has lost. It must not pass for a comment.
bool IsErrorValue(absl::string_view text) {
  const absl::string_view cell = text.substr(0, text.find_first_of(" \t,;\""));
  return cell == "#N/A" || (cell.size() > 2 && cell[0] == '#' && absl::ascii_isupper(cell[1]) &&
                            (cell.back() == '!' || cell.back() == '?'));
}

// Without a comment, or the empty cells that a spreadsheet puts around a lone column.
std::string_view Bare(absl::string_view text) {
  if (!IsErrorValue(text)) text = text.substr(0, text.find('#'));
  const size_t first = text.find_first_not_of(kPadding);
  if (first == absl::string_view::npos) return "";
  return {text.data() + first, text.find_last_not_of(kPadding) + 1 - first};
}

bool IsBlankOrComment(const TextLine& line) {
  const size_t first = line.text.find_first_not_of(" \t,;|\"");
  if (first == absl::string_view::npos) return true;
  const absl::string_view text = line.text.substr(first);
  // As in the header "#,n", or the ##### of a column that was too narrow.
  const size_t after_marks = text.find_first_not_of('#');
  const bool is_cell = after_marks < text.size() && absl::StrContains(",;", text[after_marks]);
  return (text[0] == '#' && !is_cell && !IsErrorValue(text)) || absl::StartsWith(text, "//") ||
         absl::StartsWith(text, "```") ||
         (text.size() > 2 && text.find_first_not_of("-=:+| ") == absl::string_view::npos);
}

bool IsProse(const TextLine& line) {
  if (IsErrorValue(line.text)) return false;
  const size_t first = line.text.find_first_not_of(" \t,;|\"'=+-.(");
  return first == absl::string_view::npos || !absl::ascii_isdigit(line.text[first]);
}

// Passes over blank lines and comments, and gives the next other line without taking it.
std::optional<TextLine> PeekContent(TextLines& lines) {
  for (TextLines ahead = lines; !ahead.empty(); lines = ahead) {
    if (const TextLine line = ahead.Take(); !IsBlankOrComment(line)) return line;
  }
  return std::nullopt;
}

std::optional<TextLine> TakeContent(TextLines& lines) {
  return PeekContent(lines) ? std::optional(lines.Take()) : std::nullopt;
}

// The table that `header` starts, if it is one.
std::optional<CellLayout> TableUnder(const TextLine& header, TextLines rows) {
  for (const char delimiter : kDelimiters) {
    const CsvRow names = RowIn(header, delimiter);
    if (!names.start_column) continue;
    // A title may have the word n in it.
    if (const std::optional<TextLine> next = PeekContent(rows);
        delimiter == ' ' && next && (IsProse(*next) || FilledWidth(*next, ' ') < names.width)) {
      continue;
    }
    return CellLayout{.form = CellLayout::Form::kTable,
                      .rows = rows,
                      // Under a lone n, a line is one number whatever parts its digits.
                      .delimiter = names.filled_width == 1 ? '\t' : delimiter,
                      .column = *names.start_column,
                      .width = names.filled_width};
  }
  return std::nullopt;
}

absl::StatusOr<std::optional<CellLayout>> FindTable(TextLines lines) {
  std::optional<size_t> first_number;
  for (size_t i = 0; i < kMostTitleLines && PeekContent(lines); ++i) {
    const TextLine line = lines.Take();
    if (const std::optional<CellLayout> table = TableUnder(line, lines)) {
      if (!first_number) return table;
      return RefuseLine(*first_number,
                        absl::StrCat("a number stands above the header in line ", line.number));
    }
    if (!first_number && ParseListedStart(Bare(line.text)).ok()) first_number = line.number;
  }
  return std::nullopt;
}

absl::Status ForEachTableCell(const CellLayout& table, CellVisitor visit) {
  TextLines rows = table.rows;
  while (const std::optional<TextLine> line = PeekContent(rows)) {
    const auto refuse = [&](absl::string_view why) { return RefuseLine(line->number, why); };
    const std::optional<CsvRow> row = TakeCsvRow(rows, table.delimiter, table.column);
    if (!row) return refuse("a quote is not closed");
    if (row->start_column == table.column) continue;  // Files joined end to end.
    // Where spaces part the cells, text in a later column may hold spaces too.
    const bool spills_text = table.delimiter == ' ' && !row->ends_in_number;
    if (row->filled_width > table.width && !spills_text) {
      return refuse(absl::StrCat("the row has ", row->filled_width, " cells and the header ",
                                 table.width, "; grouped digits need quotes around them"));
    }
    if (row->width < table.width && !line->ended) return refuse("the row is cut short");
    if (row->wanted_cell.empty()) return refuse("the n column is empty");
    RETURN_IF_ERROR(visit(line->number, Bare(row->wanted_cell)));
  }
  return absl::OkStatus();
}

// Fails unless every line is an index, one more than the last, and a value.
absl::Status ForEachBFileCell(TextLines rows, CellVisitor visit) {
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
                                     "a header that names n"));
    }
    previous = index;
    RETURN_IF_ERROR(visit(line->number, Bare({text.data() + gap, text.size() - gap})));
  }
  return absl::OkStatus();
}

absl::Status CheckIsBFile(TextLines rows) {
  return ForEachBFileCell(rows, [](size_t, std::string_view) { return absl::OkStatus(); });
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

// "27,111" is a number in a list, and two cells under a header that lacks n.
absl::Status CheckIsNoTable(const TextLine& title, const TextLine& first) {
  for (const char delimiter : kDelimiters) {
    const size_t width = FilledWidth(first, delimiter);
    if (width > 1 && width == FilledWidth(title, delimiter)) {
      return RefuseLine(title.number, "the header has no column named n");
    }
  }
  return absl::OkStatus();
}

// Tells a list from a b-file. `title` is the line just above the rows.
absl::StatusOr<CellLayout> LayoutWithoutHeader(const std::optional<TextLine>& title, TextLines rows,
                                               std::vector<std::string>& warnings) {
  const std::optional<TextLine> first = PeekContent(rows);
  if (!first) return CellLayout{};
  const std::string_view first_cell = Bare(first->text);
  const absl::Status b_file = CheckIsBFile(rows);
  if (b_file.ok()) {
    if (!EveryLineIs(rows, IsStart)) return CellLayout{CellLayout::Form::kBFile, rows};
    return RefuseLine(first->number, Quoted(first_cell) +
                                         " may be grouped digits or a b-file's line: put the "
                                         "header 'n' or 'n a(n)' above it");
  }
  if (title) RETURN_IF_ERROR(CheckIsNoTable(*title, *first));
  if (!IsStart(first_cell)) {
    if (CheckIsBFile(TextLines(first->text)).ok()) return b_file;
    if (FilledWidth(*first, ';') > 1 || FilledWidth(*first, ',') > 2) {
      return RefuseLine(first->number, "there are several columns, and no header names n");
    }
  }
  if (EveryLineIs(rows, IsStartOrTwoCells)) {
    warnings.push_back(Quoted(first_cell) +
                       " is read as one number; two columns need a header that names n");
  }
  return CellLayout{CellLayout::Form::kList, rows};
}

}  // namespace

absl::StatusOr<CellLayout> FindCellLayout(TextLines lines, std::vector<std::string>& warnings) {
  const std::optional<TextLine> top = PeekContent(lines);
  ASSIGN_OR_RETURN(const std::optional<CellLayout> table, FindTable(lines));
  if (table) return *table;
  std::optional<TextLine> title;
  std::optional<TextLine> next;
  while ((next = PeekContent(lines)) && IsProse(*next)) title = lines.Take();
  if (title) {
    if (!next) return RefuseLine(top->number, Quoted(Bare(top->text)) + " is not a number");
    warnings.push_back(absl::StrCat("the text above line ", next->number,
                                    " is taken for a title: ", Quoted(Bare(top->text))));
  }
  return LayoutWithoutHeader(title, lines, warnings);
}

absl::Status ForEachStartCell(const CellLayout& layout, CellVisitor visit) {
  if (layout.form == CellLayout::Form::kTable) return ForEachTableCell(layout, visit);
  if (layout.form == CellLayout::Form::kBFile) return ForEachBFileCell(layout.rows, visit);
  TextLines rows = layout.rows;
  while (const std::optional<TextLine> line = TakeContent(rows)) {
    RETURN_IF_ERROR(visit(line->number, Bare(line->text)));
  }
  return absl::OkStatus();
}

}  // namespace hailstone
