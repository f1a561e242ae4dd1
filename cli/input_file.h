#pragma once

#include "cli/option.h"
#include "common/input/number_file.h"

namespace hailstone::cli {

// The option that goes with a file of starts.
OptionSpec ColumnOption();

// Reads the file that `option` names, or standard input for "-", and logs its warnings.
absl::StatusOr<NumberFile> ReadNumberFile(const Option<std::string>& option,
                                          const Option<std::string>& column);

// Warns of each of the start's claims that is false, and counts them.
size_t WarnOfFalseClaims(const ListedStart& start, const collatz::Trajectory& path);

}  // namespace hailstone::cli
