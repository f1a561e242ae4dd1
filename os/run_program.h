// Running somebody else's program, with no shell.
#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "common/status.h"

namespace hailstone::os {

// Fails unless `program` is an executable file: a path, or a name on the PATH.
absl::Status CheckRunnable(const std::string& program);

// Gives it `input` and no arguments; its output joins the standard error. Fails unless it exits
// with 0. It is killed, with what it has started, after `patience`, or with kCancelled once
// `is_cancelled` holds.
absl::Status RunProgram(const std::string& program, const std::string& input,
                        std::chrono::seconds patience, const std::function<bool()>& is_cancelled);

}  // namespace hailstone::os
