#pragma once

#include "cli/arguments.h"
#include "common/collatz/plan.h"

namespace hailstone::cli {

// The staircase of --published and --published-to. Only the file's starts are read: their delays
// are computed, and must rise.
absl::StatusOr<collatz::Staircase> ReadPublishedFile(const Arguments& arguments,
                                                     collatz::Steps steps);

}  // namespace hailstone::cli
