#include "common/input/knockel_log.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/input/number.h"
#include "common/text.h"

namespace hailstone {
namespace {

// In lower case and without white space or a comment, as the patterns below are written.
std::string Squeezed(const TextLine& line) {
  std::string text = absl::AsciiStrToLower(line.text.substr(0, line.text.find('#')));
  std::erase_if(text, absl::ascii_isspace);
  return text;
}

bool NamesAStart(absl::string_view text) {
  return (absl::StrContains(text, "steps=") && absl::StrContains(text, "found")) ||
         absl::StrContains(text, "<<64)") || absl::StrContains(text, "nstart=") ||
         absl::StartsWith(text, "steps=") || absl::StartsWith(text, "overflow:");
}

bool EndsARun(absl::string_view text) {
  double seconds = 0;
  return absl::StartsWith(text, "elapsedwalltimeis") ||
         (absl::ConsumeSuffix(&text, "seconds") && absl::SimpleAtod(text, &seconds));
}

std::optional<mpz_class> LoggedNumber(absl::string_view text) {
  absl::StatusOr<mpz_class> number = ParseNumber({text.data(), text.size()});
  if (!number.ok() || *number < 0) return std::nullopt;
  return *std::move(number);
}

// The programs print nothing longer, and a log of long powers would take hours to read.
bool FitsIn128Bits(const std::optional<mpz_class>& number) {
  return number && (*number >> 128) == 0;
}

// "(HIGH << 64) | LOW" from the GPU, or "nStart = N" from the CPU.
std::optional<mpz_class> LoggedStart(absl::string_view text) {
  if (const size_t mark = text.find("nstart="); mark != absl::string_view::npos) {
    return LoggedNumber(text.substr(mark + 7));
  }
  const std::vector<absl::string_view> halves =
      absl::StrSplit(text.substr(text.find('(') + 1), absl::MaxSplits("<<64)|", 2));
  if (halves.size() != 2) return std::nullopt;
  const std::optional<mpz_class> high = LoggedNumber(halves[0]);
  const std::optional<mpz_class> low = LoggedNumber(halves[1]);
  if (!high || !low || ((*high | *low) >> 64) != 0) return std::nullopt;
  return mpz_class(*high << 64 | *low);
}

absl::Status IgnoreStart(const ListedStart& /*start*/) { return absl::OkStatus(); }
absl::Status IgnoreTask(const LoggedTask& /*task*/) { return absl::OkStatus(); }

// One pass over a log.
class LogReader {
 public:
  absl::Status ReadAll(TextLines lines, StartVisitor visit_start, TaskVisitor visit_task) {
    while (!lines.empty()) RETURN_IF_ERROR(Read(lines.Take(), visit_start, visit_task));
    return task_ ? visit_task(*task_) : absl::OkStatus();
  }

  size_t beginnings = 0;
  size_t ends = 0;
  bool interleaved = false;
  std::optional<std::string> break_off;  // A warning.

 private:
  absl::Status Read(const TextLine& line, StartVisitor visit_start, TaskVisitor visit_task) {
    const std::string squeezed = Squeezed(line);
    absl::string_view text = squeezed;
    if (text.empty()) return absl::OkStatus();
    if (NamesAStart(text)) return ReadStart(line, text, visit_start);
    if (absl::ConsumePrefix(&text, "task_id_kernel2=") || absl::ConsumePrefix(&text, "task_id0=")) {
      block_ = std::string(text);
    } else if (absl::ConsumePrefix(&text, "task_id=")) {
      const std::optional<mpz_class> block = LoggedNumber(std::exchange(block_, "0"));
      const std::optional<mpz_class> task = LoggedNumber(text);
      if (!FitsIn128Bits(block) || !FitsIn128Bits(task)) {
        return RefuseLine(line.number, "the task's ids are not numbers below 2^128");
      }
      if (task_) RETURN_IF_ERROR(visit_task(*task_));
      task_ = {.task_id_kernel2 = block->get_str(), .task_id = task->get_str()};
      ++beginnings;
    } else if (EndsARun(text) && task_) {
      interleaved |= task_->outcome == LoggedTask::Outcome::kFinished;
      task_->outcome = LoggedTask::Outcome::kFinished;
      ++ends;
    } else if (LoggedNumber(text)) {
      return RefuseLine(line.number, "a bare number does not belong in a log of Knockel's program");
    }
    return absl::OkStatus();
  }

  absl::Status ReadStart(const TextLine& line, absl::string_view text, StartVisitor visit) {
    const bool in_run = task_ && task_->outcome != LoggedTask::Outcome::kFinished;
    const std::optional<mpz_class> n = LoggedStart(text);
    if (!line.ended && in_run) {
      break_off = absl::StrCat("the log breaks off in line ", line.number, ", which ",
                               n ? "may lack some digits" : "is left out");
      if (!n) return absl::OkStatus();
    }
    if (!FitsIn128Bits(n) || *n < 1) {
      return RefuseLine(line.number,
                        "cannot read the start in " + Quoted({line.text.data(), line.text.size()}));
    }
    ListedStart start{.n = *n, .line = line.number};
    uint64_t steps = 0;
    if (absl::ConsumePrefix(&text, "steps=") &&
        absl::SimpleAtoi(text.substr(0, text.find("found")), &steps)) {
      start.claims.push_back({ClaimKind::kLoggedSteps, steps});
    }
    return visit(start);
  }

  std::string block_ = "0";         // Of the next task.
  std::optional<LoggedTask> task_;  // The latest.
};

}  // namespace

bool KnockelLog::Recognizes(TextLines lines) {
  while (!lines.empty()) {
    const std::string text = Squeezed(lines.Take());
    if (absl::StrContains(text, "<<64)|") || absl::StrContains(text, "nstart=") ||
        absl::StartsWith(text, "task_idmustbelessthan") ||
        (absl::StartsWith(text, "task_id=") && LoggedNumber(absl::string_view(text).substr(8)))) {
      return true;
    }
  }
  return false;
}

absl::StatusOr<KnockelLog> KnockelLog::Read(TextLines lines, std::vector<std::string>& warnings) {
  LogReader reader;
  RETURN_IF_ERROR(reader.ReadAll(lines, IgnoreStart, IgnoreTask));
  if (reader.break_off) warnings.push_back(*reader.break_off);
  KnockelLog log(lines);
  if (!reader.interleaved) return log;
  // A run's last line does not name its task, so runs that shared the file can only be counted.
  const bool all = reader.ends == reader.beginnings;
  log.outcome_of_all_ = all ? LoggedTask::Outcome::kFinished : LoggedTask::Outcome::kUnknown;
  if (!all) {
    warnings.push_back(absl::StrCat("runs are interleaved: ", reader.beginnings, " began and ",
                                    reader.ends, " finished, and the log does not say which"));
  }
  return log;
}

absl::Status KnockelLog::ForEachStart(StartVisitor visit) const {
  return LogReader().ReadAll(lines_, visit, IgnoreTask);
}

absl::Status KnockelLog::ForEachTask(TaskVisitor visit) const {
  return LogReader().ReadAll(lines_, IgnoreStart, [&](LoggedTask task) {
    task.outcome = outcome_of_all_.value_or(task.outcome);
    return visit(task);
  });
}

}  // namespace hailstone
