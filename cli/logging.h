#pragma once

#include <string>

namespace hailstone::cli {

// Sends spdlog's default logger to standard error, one line a message whatever it holds.
// The arguments are the values of --log-level and --log-format.
void SetUpLogging(const std::string& level, const std::string& format);

// Tells the user something beside the results. A light way to log, for files that need no more.
void Notice(const std::string& message);
void Warn(const std::string& message);

// The error that ends the program.
void PrintError(const std::string& message);

}  // namespace hailstone::cli
