// One row of a table, split by libcsv.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/input/text_lines.h"

namespace hailstone {

// As many as a spreadsheet has.
inline constexpr size_t kMostColumns = 16384;

struct CsvRow {
  // Empty past the end.
  std::string_view operator[](size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : "";
  }

  std::vector<std::string> cells;  // The first kMostColumns, without the white space around them.
  size_t width = 0;
  size_t filled_width = 0;  // Without the empty cells at its end.
  bool ends_in_number = false;
};

// Takes one row from `lines`, which must not be empty: more than one line if a quoted cell holds
// line breaks. A space as `delimiter` stands for any run of white space. Nothing if a quote is left
// open.
std::optional<CsvRow> TakeCsvRow(TextLines& lines, char delimiter);

// The line as a row by itself; empty if a quote is left open.
CsvRow RowIn(absl::string_view line, char delimiter);

}  // namespace hailstone
