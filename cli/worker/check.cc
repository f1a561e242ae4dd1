#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/input_file.h"
#include "cli/logging.h"
#include "cli/output.h"
#include "cli/worker/commands.h"
#include "common/collatz/trajectory.h"

namespace hailstone::cli {
namespace {

struct CheckOptions : GlobalOptions {
  Option<std::string> file{
      this, {"--file", "FILE", "Read the numbers from a file, or from standard input for -"}};
  AnyOption numbers{this, {.name = "N", .help = "Positive whole numbers", .is_list = true}};
};

absl::Status WriteTrajectory(const ListedStart& start, TableWriter& table) {
  const collatz::Trajectory path = collatz::FollowTrajectory(start.n);
  if (const auto& logged = start.logged_steps;
      logged && *logged != path.shortcut_delay && *logged != path.delay) {
    Warn(absl::StrCat("line ", start.line, ": the log says ", *logged, " steps, but ",
                      start.n.get_str(), " takes ", path.shortcut_delay));
  }
  table.Row({Cell::Wide(start.n.get_str()), path.delay, path.shortcut_delay,
             Cell::Wide(path.peak.get_str())});
  return absl::OkStatus();
}

// Tells the user of each task of a log, and gives the same in JSON.
absl::Status ReportLoggedTasks(const NumberFile& file, TableWriter& table) {
  bool first = true;
  return file.ForEachTask([&](const LoggedTask& task) {
    if (std::exchange(first, false)) {
      table.StartJsonArray("tasks", {"task_id_kernel2", "task_id", "finished"});
    }
    const bool finished = task.outcome == LoggedTask::Outcome::kFinished;
    const bool known = task.outcome != LoggedTask::Outcome::kUnknown;
    const std::string name = absl::StrCat("task ", task.task_id_kernel2, " ", task.task_id);
    if (finished) Notice(name + " finished");
    if (!finished) Warn(name + (known ? " did not finish" : " may not have finished"));
    table.Row({Cell::Wide(task.task_id_kernel2), Cell::Wide(task.task_id),
               known ? Cell(finished) : Cell()});
    return absl::OkStatus();
  });
}

absl::Status CheckFile(const NumberFile& file, TableWriter& table) {
  RETURN_IF_ERROR(
      file.ForEachStart([&](const ListedStart& start) { return WriteTrajectory(start, table); }));
  RETURN_IF_ERROR(table.Flush());
  return ReportLoggedTasks(file, table);
}

absl::Status CheckNumbers(const std::vector<std::string>& texts, TableWriter& table) {
  if (texts.empty()) return absl::InvalidArgumentError("check needs numbers, or --file FILE");
  std::vector<ListedStart> starts;
  for (const std::string& text : texts) {
    ASSIGN_OR_RETURN(mpz_class n, ParseListedStart(text));
    starts.push_back({.n = std::move(n)});
  }
  for (const ListedStart& start : starts) RETURN_IF_ERROR(WriteTrajectory(start, table));
  return absl::OkStatus();
}

absl::Status RunCheck(const CheckOptions& options) {
  RETURN_IF_ERROR(options.file.Excludes({&options.numbers}));
  TableWriter table(*options.format, "records", {"n", "delay", "shortcut_delay", "peak"});
  if (options.file.given()) {
    ASSIGN_OR_RETURN(const NumberFile file, ReadNumberFile(options.file));
    RETURN_IF_ERROR(CheckFile(file, table));
  } else {
    RETURN_IF_ERROR(CheckNumbers(options.numbers.words(), table));
  }
  return table.Finish();
}

}  // namespace

Command CheckCommand() {
  return {.name = "check",
          .summary = "Print the delays and the peak of numbers of any size",
          .details =
              "A file may hold one number a line, an OEIS b-file, a CSV or TSV table with an n\n"
              "column, or the log of Knockel's program.",
          .examples = {"check 27 2^64-1", "check --file data/delay-records.csv --format csv"},
          .run = RunCheck};
}

}  // namespace hailstone::cli
