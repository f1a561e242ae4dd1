#pragma once

#include <string>

#include "cli/arguments.h"
#include "common/input/number_file.h"

namespace hailstone::cli {

// Reads the file that `option` names, or standard input for "-", and logs its warnings.
absl::StatusOr<NumberFile> ReadNumberFile(const Arguments& arguments, const std::string& option);

}  // namespace hailstone::cli
