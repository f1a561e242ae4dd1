#include "common/input/table_header.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/input/content_lines.h"
#include "common/input/listed_start.h"

namespace hailstone {
namespace {

// Rows of titles and notes that may stand above a header.
constexpr size_t kMostTitleLines = 1000;

Table HeadedTable(const TextLine& line, CsvRow header, char delimiter, TextLines rows) {
  const size_t width = header.filled_width;
  return {.rows = rows,
          // Under a lone name, a line is one number whatever parts its digits.
          .delimiter = width == 1 ? '\t' : delimiter,
          .header = std::move(header),
          .width = width,
          .line = line.number};
}

std::optional<Table> TableIfNamed(const TextLine& line, TextLines rows, const std::string& name) {
  for (const char delimiter : kDelimiters) {
    CsvRow header = RowIn(line.text, delimiter);
    if (!ColumnNamed(header, name)) continue;
    // A title may have the word n in it.
    if (const std::optional<TextLine> next = PeekContent(rows);
        delimiter == ' ' && next &&
        (IsProse(*next) || RowIn(next->text, ' ').filled_width < header.width)) {
      continue;
    }
    return HeadedTable(line, std::move(header), delimiter, rows);
  }
  return std::nullopt;
}

bool HoldsOnlyNumbers(const TextLine& line) {
  const std::string_view text = Bare(line.text);
  return ParseListedStart(text).ok() ||
         (!text.empty() && text.find_first_not_of("0123456789\t,;|") == std::string_view::npos);
}

bool IsKnownName(const std::string& name) { return NamesStarts(name) || ClaimNamed(name); }

std::optional<Table> TableIfShaped(const TextLine& line, TextLines rows, bool is_comment) {
  const std::optional<TextLine> next = PeekContent(rows);
  if (!next) return std::nullopt;
  for (const char delimiter : kDelimiters) {
    CsvRow header = RowIn(line.text, delimiter);
    const CsvRow row = RowIn(next->text, delimiter);
    if (header.filled_width < 2 || row.filled_width < 2 ||
        std::ranges::any_of(header.cells, LooksNumeric) ||
        std::ranges::none_of(row.cells, LooksNumeric)) {
      continue;
    }
    // Titles and comments have spaces and commas in them too.
    const bool as_wide = row.filled_width == header.filled_width;
    const bool known = std::ranges::any_of(header.cells, IsKnownName);
    const bool fits = delimiter == ' '   ? as_wide && std::ranges::any_of(header.cells, NamesStarts)
                      : is_comment       ? known && (as_wide || delimiter == '\t')
                      : delimiter == ',' ? known || as_wide
                                         : true;
    if (!fits) continue;
    const bool in_doubt =
        is_comment || (delimiter == ' ' && !std::ranges::all_of(header.cells, IsKnownName));
    Table table = HeadedTable(line, std::move(header), delimiter, rows);
    table.header_in_doubt = in_doubt;
    return table;
  }
  return std::nullopt;
}

// The mark may be the name of a column of ranks, or stand before the first name.
std::optional<Table> TableIfCommentIsHeader(TextLine comment, TextLines rows) {
  const bool mark_is_cell = absl::StartsWith(comment.text, "#\t");
  if (!mark_is_cell) {
    TextLine unmarked = comment;
    unmarked.text = absl::StripLeadingAsciiWhitespace(comment.text.substr(1));
    if (std::optional<Table> table = TableIfShaped(unmarked, rows, true)) return table;
  }
  return TableIfShaped(comment, rows, true);
}

}  // namespace

std::optional<size_t> ColumnNamed(const CsvRow& header, const std::string& name) {
  if (name.empty()) {
    const std::optional<size_t> term = ColumnNamed(header, "a(n)");
    return term ? term : ColumnNamed(header, "n");
  }
  const auto found = std::ranges::find(header.cells, NameKey(name), NameKey);
  if (found == header.cells.end()) return std::nullopt;
  return found - header.cells.begin();
}

absl::StatusOr<std::optional<Table>> TableWithColumn(TextLines lines, const std::string& name) {
  std::optional<size_t> first_number;
  for (size_t i = 0; i < kMostTitleLines && PeekContent(lines); ++i) {
    const TextLine line = lines.Take();
    if (std::optional<Table> table = TableIfNamed(line, lines, name)) {
      if (!first_number) return table;
      return RefuseLine(*first_number,
                        absl::StrCat("a number stands above the header in line ", line.number));
    }
    if (!first_number && HoldsOnlyNumbers(line)) first_number = line.number;
  }
  return std::nullopt;
}

std::optional<Table> TableUnderWords(TextLines lines) {
  for (size_t i = 0; i < kMostTitleLines; ++i) {
    TextLines above = lines;
    const std::optional<TextLine> line = PeekContent(lines);
    if (!line) break;
    if (!IsProse(*line)) {
      std::optional<TextLine> comment;
      for (TextLine skipped; (skipped = above.Take()).number < line->number;) {
        if (absl::StartsWith(skipped.text, "#")) comment = skipped;
      }
      return comment ? TableIfCommentIsHeader(*comment, lines) : std::nullopt;
    }
    lines.Take();
    if (std::optional<Table> table = TableIfShaped(*line, lines, false)) return table;
  }
  return std::nullopt;
}

Table TableWithoutHeader(TextLines rows, char delimiter) {
  const TextLine first = PeekContent(rows).value();
  return {.rows = rows,
          .delimiter = delimiter,
          .width = RowIn(first.text, delimiter).filled_width,
          .line = first.number};
}

char LikeliestDelimiter(const TextLine& row) {
  const auto splits = [&row](char delimiter) {
    return RowIn(row.text, delimiter).filled_width > 1;
  };
  const char* first = std::ranges::find_if(kDelimiters, splits);
  if (first == std::end(kDelimiters)) return '\t';
  // In "6,171 261" the comma groups digits.
  const auto is_number = [](const std::string& cell) { return ParseCell(cell).ok(); };
  if (*first == ',' && splits(' ') && std::ranges::all_of(RowIn(row.text, ' ').cells, is_number)) {
    return ' ';
  }
  return *first;
}

}  // namespace hailstone
