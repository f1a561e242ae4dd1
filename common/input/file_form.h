// Decides what form a file of starts has. Forms that announce themselves come first: OEIS's tags, a
// header, labels. Bare rows of numbers are told apart by their shape and by arithmetic. Where two
// readings remain, the file is refused, or read in the likelier way with a warning.
#pragma once

#include <string>

#include "common/input/start_cells.h"
#include "common/input/text_lines.h"

namespace hailstone {

// `column` is as for NumberFile::Parse. The reader points into the text of `lines`.
absl::StatusOr<CellReader> FindStartCells(TextLines lines, const std::string& column,
                                          Doubts& doubts);

}  // namespace hailstone
