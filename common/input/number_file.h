// Files of starts as people have them: lists, tables, OEIS's forms and logs. docs/commands.md says
// what each may hold.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/input/knockel_log.h"
#include "common/input/listed_start.h"
#include "common/input/start_cells.h"

namespace hailstone {

// A file that has been checked from end to end. It keeps only its text, and reads that again for
// each visit, since millions of short numbers take many times more room once they are parsed.
class NumberFile {
 public:
  // `column` is that of the starts, by name or counted from 1. If it is empty, the file must show
  // which. Errors are kInvalidArgument, and name the line and the cause.
  static absl::StatusOr<NumberFile> Parse(std::string bytes, const std::string& column = "");

  // These fail only if `visit` does.
  absl::Status ForEachStart(StartVisitor visit) const;
  absl::Status ForEachTask(TaskVisitor visit) const;  // Of a log.

  // Each a doubt about the reading that the user should see.
  const std::vector<std::string>& warnings() const { return doubts_.warnings; }
  // Whether one of them is about a figure that may be a claim, and is not among the starts' claims.
  bool may_hide_claims() const { return doubts_.may_hide_claims; }

 private:
  NumberFile() = default;

  absl::Status SurveyCells();
  absl::Status CheckStarts();
  absl::StatusOr<mpz_class> ParseStart(std::string_view cell) const;

  std::unique_ptr<const std::string> text_;  // What `log_` or `cells_` points into.
  std::optional<KnockelLog> log_;
  CellReader cells_;
  bool points_are_groups_ = false;
  Doubts doubts_;
};

}  // namespace hailstone
