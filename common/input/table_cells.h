// Finds the numbers in a list, a b-file or a table, still as text.
#pragma once

#include <string>
#include <vector>

#include "common/input/text_lines.h"

namespace hailstone {

struct FoundCell {
  TextLine line;
  std::string text;
};

// Doubts are added to `warnings`.
absl::StatusOr<std::vector<FoundCell>> FindStartCells(std::vector<TextLine> lines,
                                                      std::vector<std::string>& warnings);

}  // namespace hailstone
