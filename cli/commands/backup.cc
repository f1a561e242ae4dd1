#include "cli/connection.h"
#include "cli/logging.h"
#include "server/data_folder/folder_backup.h"

namespace hailstone::cli {
namespace {

absl::Status BackUp(const Arguments& arguments) {
  RETURN_IF_ERROR(FetchBackup(arguments, arguments.Text("FILE")));
  Notice("wrote " + arguments.Text("FILE") +
         "; it holds the coordinator's keys, so keep it private");
  return absl::OkStatus();
}

absl::Status Restore(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const std::filesystem::path root, arguments.DataFolder());
  RETURN_IF_ERROR(RestoreDataFolder(arguments.Text("FILE"), {root}));
  Notice("restored " + root.string() +
         "; serve it at the same address, and the join strings issued before the backup work");
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> BackupCommands() {
  return {{.name = "backup",
           .summary = "Copy the ledger and the keys to one file, even while serving",
           .examples = {"backup hailstone.backup"},
           .options = JoinOptions(),
           .positionals = {{"FILE", "The copy; an earlier backup there is replaced"}},
           .run = BackUp},
          {.name = "restore",
           .summary = "Make a new data folder from a backup",
           .examples = {"restore hailstone.backup --data restored"},
           .positionals = {{"FILE", "What `hailstone backup` wrote"}},
           .run = Restore}};
}

}  // namespace hailstone::cli
