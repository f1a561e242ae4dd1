// A table of starts, with or without a header.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "common/input/csv_row.h"
#include "common/input/start_cells.h"

namespace hailstone {

struct Table {
  TextLines rows;  // Below any title and header.
  char delimiter = ',';
  CsvRow header{};               // Empty if there is none.
  bool header_in_doubt = false;  // It may be a title or a comment.
  size_t width = 0;
  size_t line = 0;  // Of the header, or else of the first row.
};

// Counted from 0.
struct TableColumns {
  size_t start = 0;
  std::vector<std::pair<size_t, ClaimKind>> claims{};
  std::vector<size_t> unknown{};  // Ascending. Their figures may be claims too.
};

// For messages: "column 'year'", or "column 3" if it has no name.
std::string NameOfColumn(const Table& table, size_t column);

CellReader TableCells(Table table, TableColumns columns);

}  // namespace hailstone
