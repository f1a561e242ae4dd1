// The standard output of Knockel's collatzSieveless_reduceTo1 programs, for GPU and for CPU. Each
// run prints its task, the starts it found or gave up on, and, if it finishes, its wall time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/input/listed_start.h"
#include "common/input/text_lines.h"

namespace hailstone {

struct LoggedTask {
  enum class Outcome { kFinished, kUnfinished, kUnknown };

  std::string task_id_kernel2;
  std::string task_id;
  Outcome outcome = Outcome::kUnfinished;
};

using TaskVisitor = absl::FunctionRef<absl::Status(const LoggedTask&)>;

// It points into the text, which must outlast it.
class KnockelLog {
 public:
  static bool Recognizes(TextLines lines);

  // Checks every line. Doubts are added to `warnings`.
  static absl::StatusOr<KnockelLog> Read(TextLines lines, std::vector<std::string>& warnings);

  absl::Status ForEachStart(StartVisitor visit) const;
  absl::Status ForEachTask(TaskVisitor visit) const;

 private:
  explicit KnockelLog(TextLines lines) : lines_(lines) {}

  TextLines lines_;
  std::optional<LoggedTask::Outcome> outcome_of_all_;  // Where runs shared the file.
};

}  // namespace hailstone
