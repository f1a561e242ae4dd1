// Lines that name their own figures, as programs print them: "N: 6,171   Delay: 261", "n=27" or
// "a(9) = 27".
#pragma once

#include <string>

#include "common/input/start_cells.h"
#include "common/input/text_lines.h"

namespace hailstone {

// `label` is that of the starts, or empty for any of the usual ones. The last line decides, since a
// title may say "n = 1..100" too.
bool IsLabelled(TextLines lines, const std::string& label);
CellReader LabelledCells(TextLines lines, std::string label, Doubts& doubts);

}  // namespace hailstone
