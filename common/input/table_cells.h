// Finds the numbers in a list, a b-file or a table, still as text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/input/text_lines.h"

namespace hailstone {

struct CellLayout {
  enum class Form { kList, kBFile, kTable };

  Form form = Form::kList;
  TextLines rows;  // Below any title and header.
  // Of a table.
  char delimiter = ',';
  size_t column = 0;
  size_t width = 0;
};

// Doubts are added to `warnings`.
absl::StatusOr<CellLayout> FindCellLayout(TextLines lines, std::vector<std::string>& warnings);

using CellVisitor = absl::FunctionRef<absl::Status(size_t line, std::string_view cell)>;

// Fails at a row that does not fit the layout.
absl::Status ForEachStartCell(const CellLayout& layout, CellVisitor visit);

}  // namespace hailstone
