#pragma once

#include "cli/option.h"
#include "common/input/number_file.h"

namespace hailstone::cli {

// Reads the file that `option` names, or standard input for "-", and logs its warnings.
absl::StatusOr<NumberFile> ReadNumberFile(const Option<std::string>& option);

}  // namespace hailstone::cli
