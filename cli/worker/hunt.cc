#include "common/census/hunt.h"

#include "cli/logging.h"
#include "cli/output.h"
#include "cli/worker/commands.h"
#include "common/collatz/delay.h"
#include "common/collatz/published.h"

namespace hailstone::cli {
namespace {

struct HuntOptions : GlobalOptions {
  Option<Uint128> to{this,
                     {"--to", "N", "The end of the range, which is left out"},
                     Between<Uint128>(2, kStartLimit)};
  Option<collatz::Steps> steps{
      this,
      {"--steps", "STEPS", "Whether (3n+1)/2 counts as two steps or one", "standard"},
      {{"standard", collatz::Steps::kStandard}, {"shortcut", collatz::Steps::kShortcut}}};
  Option<uint32_t> width{
      this,
      {"--width", "N", "How many values of each delay to keep; the time grows with it",
       std::to_string(collatz::kUsualHuntWidth)},
      Between<uint32_t>(1, 1 << 22)};
};

absl::Status RunHunt(const HuntOptions& options) {
  if (!options.to.given()) {
    return absl::InvalidArgumentError("--to is required: say where the hunt ends");
  }
  const collatz::LeastStarts found =
      Hunt(*options.steps, *options.to, *options.width, collatz::PublishedClassStarts());
  TableWriter table(*options.format, "hunt", {"n", "delay", "shortcut_delay", "status"});
  for (const collatz::Stair& record : RecordsAmong(found.Below())) {
    const collatz::Delays delays = collatz::DelaysOf(record.n, collatz::kDefaultStepBudget).value();
    table.Row({Cell::Wide(record.n), delays.standard, delays.shortcut, "candidate"});
  }
  RETURN_IF_ERROR(table.Finish());
  Notice(
      "these are candidates: their delays are true, but only `search` shows that none is missing");
  return absl::OkStatus();
}

}  // namespace

Command HuntCommand() {
  return {.name = "hunt",
          .summary = "Guess the delay records by searching backward, in seconds",
          .details =
              "It goes back from 1 and from the published class records, and keeps the smallest "
              "values of each delay. It needs no device and no ledger, and proves nothing.",
          .examples = {"hunt --to 1e20"},
          .run = RunHunt};
}

}  // namespace hailstone::cli
