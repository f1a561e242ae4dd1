#include "cli/main/commands.h"

#include "cli/coordinator/commands.h"
#include "cli/worker/commands.h"

namespace hailstone::cli {

std::vector<Command> AllCommands() {
  const Command bench{.name = "bench",
                      .summary = "Time one job on this machine",
                      .examples = {"bench collatz --at 2^64", "bench radix-sort --n 2^24"}};
  return Concatenated({
      // Searching on one machine.
      {SearchCommand(), HuntCommand()},

      // Single tasks and numbers.
      {TaskCommand(), CheckCommand(), bench, BenchCollatzCommand(), BenchWalkCommand()},

      // Devices and benchmarks.
      BenchJobCommands(),
      {BenchAllCommand(), DevicesCommand()},

      // Running a fleet.
      {ServeCommand(), InviteCommand()},
      SettingsCommands(),
      {WorkCommand()},
      LocalCommands(),
      {AccountCommand()},
      BackupCommands(),

      // Campaigns and their results.
      SubmitCommands(),
      {StatusCommand()},
      ListCommands(),
      ControlCommands(),
      OwnerCommands(),
      EvidenceCommands(),
      {CompletionCommand()},
  });
}

}  // namespace hailstone::cli
