// Files of starts as people have them: one number a line, an OEIS b-file, a table with an `n`
// column, or the log of Knockel's program. docs/commands.md lists what each may hold.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/input/knockel_log.h"
#include "common/input/listed_start.h"
#include "common/input/table_cells.h"

namespace hailstone {

// A file that has been checked from end to end. It keeps only its text, and reads that again for
// each visit, since millions of short numbers take many times more room once they are parsed.
class NumberFile {
 public:
  // Errors are kInvalidArgument, and name the line and the cause.
  static absl::StatusOr<NumberFile> Parse(std::string bytes);

  // These fail only if `visit` does.
  absl::Status ForEachStart(StartVisitor visit) const;
  absl::Status ForEachTask(TaskVisitor visit) const;  // Of a log.

  // Each a doubt about the reading that the user should see.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  NumberFile() = default;

  absl::Status SurveyCells();
  absl::Status CheckStarts();

  std::unique_ptr<const std::string> text_;  // What `log_` or `layout_` points into.
  std::optional<KnockelLog> log_;
  CellLayout layout_;
  bool points_are_groups_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace hailstone
