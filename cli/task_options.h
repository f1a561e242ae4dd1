// The options that choose tasks of Knockel's program, for `task`, `search` and `submit collatz`.
#pragma once

#include <vector>

#include "cli/command.h"
#include "hailstone/v1/collatz.pb.h"

namespace hailstone::cli {

// --k, --k2, --task-size, --task-size-kernel2, --delta-n and --steps-max, with his defaults.
std::vector<Option> TaskOptions();

// Fills in all but the blocks and tasks. Pass the whole to ValidateSelection.
absl::StatusOr<v1::TaskSelection> ParseTaskOptions(const Arguments& arguments);

}  // namespace hailstone::cli
