#include "cli/connection.h"

#include "common/data_folder.h"
#include "rpc/client.h"
#include "server/coordinator.h"
#include "server/data_folder/folder_backup.h"
#include "server/ledger/backup.h"

namespace hailstone::cli {
namespace {

absl::Status DownloadBackup(const Invitation& remote, const std::filesystem::path& destination) {
  RETURN_IF_ERROR(CheckBackupDestination(destination));
  ASSIGN_OR_RETURN(const auto draft, os::DraftFile::Create(destination));
  RETURN_IF_ERROR(MakeOperatorClient(remote)->Backup(
      [&draft](std::string_view bytes) { return draft->Append(bytes); }));
  return draft->Commit();
}

}  // namespace

absl::StatusOr<std::optional<Invitation>> RemoteCoordinator(const Arguments& arguments) {
  if (arguments.OnCommandLine("--data") && !arguments.OnCommandLine("--join") &&
      !arguments.OnCommandLine("--join-file")) {
    return std::nullopt;
  }
  return ReadInvitation(arguments);
}

absl::StatusOr<std::unique_ptr<OperatorApi>> Connect(const Arguments& arguments, AccessMode mode) {
  ASSIGN_OR_RETURN(const std::optional<Invitation> remote, RemoteCoordinator(arguments));
  if (remote) return MakeOperatorClient(*remote);
  DataFolder folder;
  ASSIGN_OR_RETURN(folder.root, arguments.DataFolder());
  if (mode != AccessMode::kRead) RETURN_IF_ERROR(os::MakePrivateFolder(folder.root));
  CoordinatorOptions options;
  options.ledger = folder.Ledger();
  options.mode = mode;
  return Coordinator::Open(options);
}

absl::StatusOr<LedgerSnapshot> FetchLedger(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const std::optional<Invitation> remote, RemoteCoordinator(arguments));
  LedgerSnapshot snapshot;
  if (remote) {
    ASSIGN_OR_RETURN(snapshot.download, os::TemporaryFolder::Create());
    snapshot.path = DataFolder{snapshot.download->path()}.Ledger();
    RETURN_IF_ERROR(DownloadBackup(*remote, snapshot.path));
  } else {
    ASSIGN_OR_RETURN(const std::filesystem::path root, arguments.DataFolder());
    snapshot.path = DataFolder{root}.Ledger();
  }
  return snapshot;
}

absl::Status FetchBackup(const Arguments& arguments, const std::filesystem::path& destination) {
  ASSIGN_OR_RETURN(const std::optional<Invitation> remote, RemoteCoordinator(arguments));
  if (remote) return DownloadBackup(*remote, destination);
  ASSIGN_OR_RETURN(const std::filesystem::path root, arguments.DataFolder());
  return BackUpDataFolder({root}, destination);
}

}  // namespace hailstone::cli
