#pragma once

#include "common/status.h"
#include "os/process.h"

namespace hailstone::cli {

inline constexpr int kInterruptedExitStatus = 130;

// Prints the error, if it is one, and gives the program's exit status.
int ExitStatus(const absl::Status& status);

// Ends the program without unwinding, for a command whose device may still be in a kernel build,
// which cannot be interrupted.
[[noreturn]] void ExitWithoutUnwinding(const absl::Status& status);

// For a command that has nothing to save: while the watcher lives, a signal to stop ends the
// program at once. Call os::HoldSignals first.
os::SignalWatcher ExitWhenStopped();

}  // namespace hailstone::cli
