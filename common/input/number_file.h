// Files of starts as people have them: one number a line, an OEIS b-file, a table with an `n`
// column, or the log of Knockel's program. docs/commands.md lists what each may hold.
#pragma once

#include <gmpxx.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/status.h"

namespace hailstone {

struct ListedStart {
  mpz_class n;  // Positive.
  size_t line = 0;
  std::optional<uint64_t> logged_steps{};  // What a log claims for it.
};

struct LoggedTask {
  enum class Outcome { kFinished, kUnfinished, kUnknown };

  std::string task_id_kernel2;
  std::string task_id;
  Outcome outcome = Outcome::kUnfinished;
};

struct NumberFile {
  std::vector<ListedStart> starts;
  std::vector<LoggedTask> tasks;      // Of a log.
  std::vector<std::string> warnings;  // Each a doubt about the reading that the user should see.
};

// Errors are kInvalidArgument, and name the line and the cause.
absl::StatusOr<NumberFile> ParseNumberFile(std::string_view bytes);

// One start as it stands in a cell. Refuses what a spreadsheet has rounded, such as 2.80191E+19.
absl::StatusOr<mpz_class> ParseListedStart(std::string_view text);

}  // namespace hailstone
