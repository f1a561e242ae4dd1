#include "cli/command.h"
#include "cli/output.h"
#include "common/collatz/trajectory.h"
#include "common/input/number.h"
#include "common/text.h"

namespace hailstone::cli {
namespace {

absl::Status RunCheck(const Arguments& arguments) {
  std::vector<mpz_class> starts;
  for (const std::string& text : arguments.Texts("N")) {
    ASSIGN_OR_RETURN(mpz_class n, arguments.Named("N", ParseNumber(text)));
    if (n < 1) return arguments.Refuse("N", Quoted(text) + " is not positive");
    starts.push_back(std::move(n));
  }
  TableWriter table(arguments.format(), "records", {"n", "delay", "shortcut_delay", "peak"});
  for (const mpz_class& n : starts) {
    const collatz::Trajectory path = collatz::FollowTrajectory(n);
    table.Row({Cell::Wide(n.get_str()), path.delay, path.shortcut_delay,
               Cell::Wide(path.peak.get_str())});
  }
  return table.Finish();
}

}  // namespace

Command CheckCommand() {
  return {.name = "check",
          .summary = "Print the delays and the peak of numbers of any size",
          .examples = {"check 27 2^64-1"},
          .positionals = {{.name = "N", .help = "Positive whole numbers", .repeated = true}},
          .run = RunCheck};
}

}  // namespace hailstone::cli
