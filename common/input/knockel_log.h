// The standard output of Knockel's collatzSieveless_reduceTo1 programs, for GPU and for CPU. Each
// run prints its task, the starts it found or gave up on, and, if it finishes, its wall time.
#pragma once

#include <vector>

#include "common/input/number_file.h"
#include "common/input/text_lines.h"

namespace hailstone {

bool IsKnockelLog(const std::vector<TextLine>& lines);

absl::StatusOr<NumberFile> ParseKnockelLog(const std::vector<TextLine>& lines);

}  // namespace hailstone
