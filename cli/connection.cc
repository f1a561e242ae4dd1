#include "cli/connection.h"

#include "os/process.h"
#include "rpc/client.h"
#include "server/coordinator.h"
#include "server/grpc/data_folder.h"
#include "server/grpc/folder_backup.h"
#include "server/ledger/backup.h"

namespace hailstone::cli {
namespace {

constexpr size_t kMaxJoinFileBytes = 64 << 10;

absl::StatusOr<Invitation> ReadJoinFile(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const std::string text, os::ReadFile(path, kMaxJoinFileBytes));
  return ParseJoinString(text);
}

absl::Status DownloadBackup(const Invitation& remote, const std::filesystem::path& destination) {
  RETURN_IF_ERROR(CheckBackupDestination(destination));
  ASSIGN_OR_RETURN(const auto draft, os::DraftFile::Create(destination));
  RETURN_IF_ERROR(MakeOperatorClient(remote)->Backup(
      [&draft](std::string_view bytes) { return draft->Append(bytes); }));
  return draft->Commit();
}

}  // namespace

std::vector<Option> JoinOptions() {
  return {{.name = "--join",
           .value_name = "STRING",
           .help = "A join string, from `hailstone invite`",
           .environment = "HAILSTONE_JOIN"},
          {.name = "--join-file",
           .value_name = "FILE",
           .help = "A file that holds the join string, which keeps it out of process lists"}};
}

absl::StatusOr<std::optional<Invitation>> ReadInvitation(const Arguments& arguments) {
  if (arguments.OnCommandLine("--join") && arguments.OnCommandLine("--join-file")) {
    return arguments.Refuse("--join", "cannot be given with --join-file");
  }
  os::AdoptUpperCaseProxySettings();
  if (arguments.Has("--join") && !arguments.OnCommandLine("--join-file")) {
    return arguments.Named("--join", ParseJoinString(arguments.Text("--join")));
  }
  if (!arguments.Has("--join-file")) return std::nullopt;
  return arguments.Named("--join-file", ReadJoinFile(arguments.Text("--join-file")));
}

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
