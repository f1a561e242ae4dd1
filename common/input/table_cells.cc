#include "common/input/table_cells.h"

#include <algorithm>
#include <optional>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/input/number_file.h"
#include "common/text.h"

namespace hailstone {
namespace {

using Cells = std::vector<std::string>;
using Lines = std::span<const TextLine>;

// The space stands for any run of white space.
constexpr char kDelimiters[] = {'\t', ';', ',', '|', ' '};
constexpr char kPadding[] = " \t,;|";
// Rows of titles and notes that may stand above a header.
constexpr size_t kMostTitleLines = 1000;

// Nothing if a quote is left open.
std::optional<Cells> SplitCells(absl::string_view text, char delimiter) {
  if (delimiter == ' ') return absl::StrSplit(text, absl::ByAnyChar(" \t"), absl::SkipEmpty());
  Cells cells(1);
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool quote = text[i] == '"';
    if (quote && quoted && text.substr(i + 1, 1) == "\"") {
      cells.back() += text[i++];
    } else if (quote && (quoted || absl::StripAsciiWhitespace(cells.back()).empty())) {
      quoted = !quoted;
    } else if (text[i] == delimiter && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += text[i];
    }
  }
  if (quoted) return std::nullopt;
  for (std::string& cell : cells) absl::StripAsciiWhitespace(&cell);
  return cells;
}

size_t FilledWidth(const Cells& cells) {
  size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

size_t FilledWidth(const TextLine& line, char delimiter) {
  return FilledWidth(SplitCells(line.text, delimiter).value_or(Cells{}));
}

// What a spreadsheet saves for a number that it has lost. It must not pass for a comment.
bool IsErrorValue(absl::string_view text) {
  const absl::string_view cell = text.substr(0, text.find_first_of(" \t,;\""));
  return cell == "#N/A" || (cell.size() > 2 && cell[0] == '#' && absl::ascii_isupper(cell[1]) &&
                            (cell.back() == '!' || cell.back() == '?'));
}

// Without a comment, or the empty cells that a spreadsheet puts around a lone column.
std::string Bare(absl::string_view text) {
  if (!IsErrorValue(text)) text = text.substr(0, text.find('#'));
  const size_t first = text.find_first_not_of(kPadding);
  if (first == absl::string_view::npos) return "";
  return std::string(text.substr(first, text.find_last_not_of(kPadding) + 1 - first));
}

// In a b-file's header `n` is the index, and `a(n)` the number.
std::optional<size_t> StartColumn(const Cells& cells) {
  for (const char* name : {"a(n)", "n"}) {
    for (size_t i = 0; i < cells.size(); ++i) {
      if (absl::EqualsIgnoreCase(cells[i], name)) return i;
    }
  }
  return std::nullopt;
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

struct Header {
  size_t index = 0;  // Among the lines.
  char delimiter = ',';
  Cells cells;
  size_t column = 0;
};

std::optional<Header> HeaderAt(Lines lines, size_t index) {
  for (const char delimiter : kDelimiters) {
    Cells cells = SplitCells(lines[index].text, delimiter).value_or(Cells{});
    const std::optional<size_t> column = StartColumn(cells);
    if (!column) continue;
    // A title may have the word n in it.
    if (delimiter == ' ' && index + 1 < lines.size() &&
        (IsProse(lines[index + 1]) || FilledWidth(lines[index + 1], ' ') < cells.size())) {
      continue;
    }
    return Header{index, delimiter, std::move(cells), *column};
  }
  return std::nullopt;
}

std::optional<Header> FindHeader(Lines lines) {
  for (size_t i = 0; i < std::min(lines.size(), kMostTitleLines); ++i) {
    if (std::optional<Header> header = HeaderAt(lines, i)) return header;
  }
  return std::nullopt;
}

// Takes one row from `lines`: more than one line if a quoted cell holds line breaks.
absl::StatusOr<Cells> TakeRow(Lines& lines, char delimiter) {
  constexpr size_t kMostLinesInRow = 100;
  std::string text;
  for (size_t i = 0; i < std::min(lines.size(), kMostLinesInRow); ++i) {
    absl::StrAppend(&text, lines[i].text, "\n");
    if (std::optional<Cells> cells =
            SplitCells(absl::string_view(text.data(), text.size() - 1), delimiter)) {
      lines = lines.subspan(i + 1);
      return *std::move(cells);
    }
  }
  return RefuseLine(lines.front(), "a quote is not closed");
}

absl::StatusOr<std::vector<FoundCell>> CellsOfTable(Lines lines, const Header& header) {
  for (const TextLine& line : lines.first(header.index)) {
    if (ParseListedStart(Bare(line.text)).ok()) {
      return RefuseLine(line, absl::StrCat("a number stands above the header in line ",
                                           lines[header.index].number));
    }
  }
  const size_t width = FilledWidth(header.cells);
  std::vector<FoundCell> found;
  for (lines = lines.subspan(header.index + 1); !lines.empty();) {
    const TextLine line = lines.front();
    ASSIGN_OR_RETURN(const Cells cells, TakeRow(lines, header.delimiter));
    if (StartColumn(cells) == header.column) continue;  // Files joined end to end.
    // Where spaces part the cells, text in a later column may hold spaces too.
    const bool spills_text = header.delimiter == ' ' && !absl::ascii_isdigit(cells.back()[0]);
    if (FilledWidth(cells) > width && !spills_text) {
      return RefuseLine(
          line, absl::StrCat("the row has ", FilledWidth(cells), " cells and the header ", width,
                             "; grouped digits need quotes around them"));
    }
    if (cells.size() < width && !line.ended) return RefuseLine(line, "the row is cut short");
    if (header.column >= cells.size() || cells[header.column].empty()) {
      return RefuseLine(line, "the n column is empty");
    }
    found.push_back({line, Bare(cells[header.column])});
  }
  return found;
}

// Fails unless every line is an index, one more than the last, and a value.
absl::StatusOr<std::vector<FoundCell>> CellsOfBFile(Lines lines) {
  std::vector<FoundCell> found;
  int64_t previous = 0;
  for (const TextLine& line : lines) {
    const std::string text = Bare(line.text);
    const size_t gap = text.find_first_of(" \t");
    int index = 0;
    if (gap == std::string::npos || !absl::SimpleAtoi(text.substr(0, gap), &index)) {
      return RefuseLine(line, Quoted(text) + " is not an index and a number, as in a b-file");
    }
    if (!found.empty() && index != previous + 1) {
      return RefuseLine(line, absl::StrCat("index ", index, " follows ", previous,
                                           ": a b-file counts up by one, and other columns need "
                                           "a header that names n"));
    }
    previous = index;
    found.push_back({line, Bare(text.substr(gap))});
  }
  return found;
}

// "27,111" is a number in a list, and two cells under a header that lacks n.
absl::Status CheckIsNoTable(const TextLine& title, const TextLine& first) {
  for (const char delimiter : kDelimiters) {
    const size_t width = FilledWidth(first, delimiter);
    if (width > 1 && width == FilledWidth(title, delimiter)) {
      return RefuseLine(title, "the header has no column named n");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<FoundCell>> CellsOfList(Lines titles, Lines lines,
                                                   std::vector<std::string>& warnings) {
  std::vector<FoundCell> found;
  for (const TextLine& line : lines) found.push_back({line, Bare(line.text)});
  if (found.empty()) return found;
  const bool is_list = std::ranges::all_of(
      found, [](const FoundCell& cell) { return ParseListedStart(cell.text).ok(); });
  absl::StatusOr<std::vector<FoundCell>> b_file = CellsOfBFile(lines);
  if (is_list && b_file.ok()) {
    return RefuseLine(lines.front(), Quoted(found.front().text) +
                                         " may be grouped digits or a b-file's line: put the "
                                         "header 'n' or 'n a(n)' above it");
  }
  if (b_file.ok()) return b_file;
  if (!titles.empty()) RETURN_IF_ERROR(CheckIsNoTable(titles.back(), lines.front()));
  if (!ParseListedStart(found.front().text).ok()) {
    if (CellsOfBFile(lines.first(1)).ok()) return b_file;
    if (FilledWidth(lines.front(), ';') > 1 || FilledWidth(lines.front(), ',') > 2) {
      return RefuseLine(lines.front(), "there are several columns, and no header names n");
    }
  }
  if (is_list && std::ranges::all_of(found, [](const FoundCell& cell) {
        return std::ranges::count_if(cell.text, [](char c) { return c == ',' || c == ' '; }) == 1 &&
               cell.text.find_first_not_of("0123456789, ") == std::string::npos;
      })) {
    warnings.push_back(Quoted(found.front().text) +
                       " is read as one number; two columns need a header that names n");
  }
  return found;
}

}  // namespace

absl::StatusOr<std::vector<FoundCell>> FindStartCells(std::vector<TextLine> lines,
                                                      std::vector<std::string>& warnings) {
  std::erase_if(lines, IsBlankOrComment);
  const Lines all = lines;
  if (std::optional<Header> header = FindHeader(all)) {
    // Under a lone n, a line is one number whatever parts its digits.
    if (FilledWidth(header->cells) == 1) header->delimiter = '\t';
    return CellsOfTable(all, *header);
  }
  const auto titles = static_cast<size_t>(std::ranges::find_if_not(all, IsProse) - all.begin());
  if (titles > 0) {
    if (titles == all.size()) {
      return RefuseLine(all.front(), Quoted(Bare(all.front().text)) + " is not a number");
    }
    warnings.push_back(absl::StrCat("the text above line ", all[titles].number,
                                    " is taken for a title: ", Quoted(Bare(all.front().text))));
  }
  return CellsOfList(all.first(titles), all.subspan(titles), warnings);
}

}  // namespace hailstone
