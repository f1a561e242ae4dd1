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
  absl::StatusOr<mpz_class> number = ParseNumber(std::string(text));
  if (!number.ok() || *number < 0) return std::nullopt;
  return *std::move(number);
}

// "(HIGH << 64) | LOW" from the GPU, or "nStart = N" from the CPU.
std::optional<mpz_class> LoggedStart(absl::string_view text) {
  if (const size_t mark = text.find("nstart="); mark != absl::string_view::npos) {
    return LoggedNumber(text.substr(mark + 7));
  }
  const std::vector<absl::string_view> halves =
      absl::StrSplit(text.substr(text.find('(') + 1), "<<64)|");
  if (halves.size() != 2) return std::nullopt;
  const std::optional<mpz_class> high = LoggedNumber(halves[0]);
  const std::optional<mpz_class> low = LoggedNumber(halves[1]);
  if (!high || !low || ((*high | *low) >> 64) != 0) return std::nullopt;
  return mpz_class(*high << 64 | *low);
}

class LogReader {
 public:
  absl::Status Read(const TextLine& line) {
    const std::string squeezed = Squeezed(line);
    absl::string_view text = squeezed;
    if (NamesAStart(text)) return ReadStart(line, text);
    if (absl::ConsumePrefix(&text, "task_id_kernel2=") || absl::ConsumePrefix(&text, "task_id0=")) {
      block_ = std::string(text);
    } else if (absl::ConsumePrefix(&text, "task_id=")) {
      const std::optional<mpz_class> block = LoggedNumber(std::exchange(block_, "0"));
      const std::optional<mpz_class> task = LoggedNumber(text);
      if (!block || !task) return RefuseLine(line, "the task's ids are not numbers");
      file_.tasks.push_back({.task_id_kernel2 = block->get_str(), .task_id = task->get_str()});
    } else if (EndsARun(text) && !file_.tasks.empty()) {
      interleaved_ |= file_.tasks.back().outcome == LoggedTask::Outcome::kFinished;
      file_.tasks.back().outcome = LoggedTask::Outcome::kFinished;
      ++ends_;
    } else if (LoggedNumber(text)) {
      return RefuseLine(line, "a bare number does not belong in a log of Knockel's program");
    }
    return absl::OkStatus();
  }

  // A run's last line does not name its task, so runs that shared the file can only be counted.
  NumberFile Finish() && {
    if (!interleaved_) return std::move(file_);
    const bool all = ends_ == file_.tasks.size();
    for (LoggedTask& task : file_.tasks) {
      task.outcome = all ? LoggedTask::Outcome::kFinished : LoggedTask::Outcome::kUnknown;
    }
    if (!all) {
      file_.warnings.push_back(absl::StrCat("runs are interleaved: ", file_.tasks.size(),
                                            " began and ", ends_,
                                            " finished, and the log does not say which"));
    }
    return std::move(file_);
  }

 private:
  absl::Status ReadStart(const TextLine& line, absl::string_view text) {
    const bool in_run =
        !file_.tasks.empty() && file_.tasks.back().outcome != LoggedTask::Outcome::kFinished;
    const std::optional<mpz_class> n = LoggedStart(text);
    if (!line.ended && in_run) {
      file_.warnings.push_back(absl::StrCat("the log breaks off in line ", line.number, ", which ",
                                            n ? "may lack some digits" : "is left out"));
      if (!n) return absl::OkStatus();
    }
    if (!n || *n < 1) {
      return RefuseLine(line, "cannot read the start in " + Quoted(std::string(line.text)));
    }
    ListedStart& start = file_.starts.emplace_back(ListedStart{.n = *n, .line = line.number});
    uint64_t steps = 0;
    if (absl::ConsumePrefix(&text, "steps=") &&
        absl::SimpleAtoi(text.substr(0, text.find("found")), &steps)) {
      start.logged_steps = steps;
    }
    return absl::OkStatus();
  }

  NumberFile file_;
  std::string block_ = "0";
  size_t ends_ = 0;
  bool interleaved_ = false;
};

}  // namespace

bool IsKnockelLog(const std::vector<TextLine>& lines) {
  return std::ranges::any_of(lines, [](const TextLine& line) {
    const std::string text = Squeezed(line);
    return absl::StrContains(text, "<<64)|") || absl::StrContains(text, "nstart=") ||
           absl::StartsWith(text, "task_idmustbelessthan") ||
           (absl::StartsWith(text, "task_id=") && LoggedNumber(text.substr(8)));
  });
}

absl::StatusOr<NumberFile> ParseKnockelLog(const std::vector<TextLine>& lines) {
  LogReader reader;
  for (const TextLine& line : lines) RETURN_IF_ERROR(reader.Read(line));
  return std::move(reader).Finish();
}

}  // namespace hailstone
