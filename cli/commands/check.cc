#include <algorithm>

#include "absl/strings/str_cat.h"
#include "cli/command.h"
#include "cli/input_file.h"
#include "cli/logging.h"
#include "cli/output.h"
#include "common/collatz/trajectory.h"

namespace hailstone::cli {
namespace {

absl::StatusOr<NumberFile> StartsToCheck(const Arguments& arguments) {
  RETURN_IF_ERROR(arguments.RefuseTogether("--file", {"N"}));
  if (arguments.Has("--file")) return ReadNumberFile(arguments, "--file");
  if (!arguments.Has("N")) return absl::InvalidArgumentError("check needs numbers, or --file FILE");
  NumberFile given;
  for (const std::string& text : arguments.Texts("N")) {
    ASSIGN_OR_RETURN(mpz_class n, ParseListedStart(text));
    given.starts.push_back({.n = std::move(n)});
  }
  return given;
}

// Tells the user of each task of a log, and gives the same for JSON.
Fields ReportLoggedTasks(const std::vector<LoggedTask>& tasks) {
  if (tasks.empty()) return {};
  std::vector<Fields> rows;
  for (const LoggedTask& task : tasks) {
    const bool finished = task.outcome == LoggedTask::Outcome::kFinished;
    const bool known = task.outcome != LoggedTask::Outcome::kUnknown;
    const std::string name = absl::StrCat("task ", task.task_id_kernel2, " ", task.task_id);
    if (finished) Notice(name + " finished");
    if (!finished) Warn(name + (known ? " did not finish" : " may not have finished"));
    rows.push_back({{"task_id_kernel2", Cell::Wide(task.task_id_kernel2)},
                    {"task_id", Cell::Wide(task.task_id)},
                    {"finished", known ? Cell(finished) : Cell()}});
  }
  return {{"tasks", Cell::List(rows)}};
}

absl::Status RunCheck(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const NumberFile file, StartsToCheck(arguments));
  TableWriter table(arguments.format(), "records", {"n", "delay", "shortcut_delay", "peak"});
  for (const ListedStart& start : file.starts) {
    const collatz::Trajectory path = collatz::FollowTrajectory(start.n);
    if (const auto& logged = start.logged_steps;
        logged && *logged != path.shortcut_delay && *logged != path.delay) {
      Warn(absl::StrCat("line ", start.line, ": the log says ", *logged, " steps, but ",
                        start.n.get_str(), " takes ", path.shortcut_delay));
    }
    table.Row({Cell::Wide(start.n.get_str()), path.delay, path.shortcut_delay,
               Cell::Wide(path.peak.get_str())});
  }
  RETURN_IF_ERROR(table.Flush());
  return table.Finish(ReportLoggedTasks(file.tasks));
}

}  // namespace

Command CheckCommand() {
  return {.name = "check",
          .summary = "Print the delays and the peak of numbers of any size",
          .details =
              "A file may hold one number a line, an OEIS b-file, a CSV or TSV table with an n\n"
              "column, or the log of Knockel's program.",
          .examples = {"check 27 2^64-1", "check --file data/delay-records.csv --format csv"},
          .options = {{.name = "--file",
                       .value_name = "FILE",
                       .help = "Read the numbers from a file, or from standard input for -"}},
          .positionals = {{.name = "N",
                           .help = "Positive whole numbers",
                           .required = false,
                           .repeated = true}},
          .run = RunCheck};
}

}  // namespace hailstone::cli
