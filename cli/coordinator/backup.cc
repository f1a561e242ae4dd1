#include "server/ledger/backup.h"

#include "absl/strings/str_cat.h"
#include "cli/coordinator/commands.h"
#include "cli/coordinator/connection.h"
#include "cli/logging.h"
#include "common/humanize.h"
#include "server/data_folder/folder_backup.h"
#include "server/data_folder/folder_check.h"

namespace hailstone::cli {
namespace {

struct BackupOptions : GlobalOptions {
  JoinOptions join{this};
  Option<std::string> file{this,
                           Positional("FILE", "The copy; an earlier backup there is replaced")};
};

struct RestoreOptions : GlobalOptions {
  Flag rekey{this, "--rekey", "If the backup's authority is lost, make a new one"};
  Option<std::string> file{this, Positional("FILE", "What `hailstone backup` wrote")};
};

constexpr char kAfterRekeying[] =
    "the earlier join strings no longer work: invite each owner again, who keeps their credit";

absl::Status BackUp(const BackupOptions& options) {
  RETURN_IF_ERROR(FetchBackup(options.join, *options.file));
  Notice("wrote " + *options.file + "; it holds the coordinator's keys, so keep it private");
  return absl::OkStatus();
}

absl::Status Restore(const RestoreOptions& options) {
  ASSIGN_OR_RETURN(const std::filesystem::path root, options.DataFolder());
  const auto remedy = *options.rekey ? LostAuthorityRemedy::kRekey : LostAuthorityRemedy::kRefuse;
  ASSIGN_OR_RETURN(const bool strings_work, RestoreDataFolder(*options.file, {root}, remedy));
  Notice("restored " + root.string() + "; " +
         (strings_work
              ? "serve it at the same address, and the join strings issued before the backup work"
              : kAfterRekeying));
  const int64_t served_at = LastServedAt(DataFolder{root}.Ledger()).value_or(0);
  Warn(absl::StrCat(
      "all orders since the backup",
      served_at > 0 ? " (last served at " + IsoTime(served_at) + ")" : "",
      " are undone: later bans and quarantines are lifted, revoked strings work again, and erased "
      "names are back. Repeat any `ban`, `revoke`, `distrust`, `forget`, `rename`, `invite` and "
      "`enrolment` before you serve; the old coordinator's log or `events` has what changed"));
  return absl::OkStatus();
}

absl::Status Rekey(const GlobalOptions& options) {
  ASSIGN_OR_RETURN(const std::filesystem::path root, options.DataFolder());
  RETURN_IF_ERROR(RekeyDataFolder({root}));
  Notice(kAfterRekeying);
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> BackupCommands() {
  return {{.name = "backup",
           .summary = "Copy the ledger and the keys to one file, even while serving",
           .examples = {"backup hailstone.backup"},
           .run = BackUp,
           .takes_format = false},
          {.name = "restore",
           .summary = "Make a new data folder from a backup",
           .examples = {"restore hailstone.backup --data restored"},
           .run = Restore,
           .takes_format = false},
          {.name = "rekey",
           .summary = "Give a data folder that has lost its key a new authority",
           .details = "The ledger is kept, and every owner needs a new join string. It refuses a "
                      "folder whose keys are sound.",
           .examples = {"rekey"},
           .run = Rekey,
           .takes_format = false}};
}

}  // namespace hailstone::cli
