// One row of a table, split by libcsv.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "common/input/text_lines.h"

namespace hailstone {

// What finding the starts needs to know of a row. Its cells are not kept: there may be millions.
struct CsvRow {
  size_t width = 0;
  size_t filled_width = 0;  // Without the empty cells at its end.
  bool ends_in_number = false;
  // If it is a header. In a b-file's header `n` is the index, and `a(n)` the number.
  std::optional<size_t> start_column;
  std::string wanted_cell;  // Without the white space around it.
};

// Takes one row from `lines`, which must not be empty: more than one line if a quoted cell holds
// line breaks. A space as `delimiter` stands for any run of white space. Nothing if a quote is left
// open.
std::optional<CsvRow> TakeCsvRow(TextLines& lines, char delimiter,
                                 std::optional<size_t> wanted_column = std::nullopt);

}  // namespace hailstone
