#include "server/ledger/backup.h"

#include "os/files.h"
#include "os/temporary.h"
#include "server/ledger/schema.h"

namespace hailstone {
namespace {

namespace fs = std::filesystem;

bool HoldsKeys(Database& database) {
  return database.Exists("SELECT 1 FROM sqlite_schema WHERE name = 'backup_keys'");
}

bool IsReplaceable(const fs::path& path) {
  std::error_code error;
  if (!exists(path, error) || file_size(path, error) == 0) return true;
  return Catching([&]() -> absl::StatusOr<bool> { return HoldsKeys(*Database::OpenToRead(path)); })
      .value_or(false);
}

bool IsIntact(Database& database) {
  return database.Query("PRAGMA integrity_check(1)").Expect().Text() == "ok";
}

// Copies `source` in one read transaction, lets `finish` change the copy, and puts it in place.
template <typename Finish>
void CopyLedger(Database& source, const fs::path& destination, const Finish& finish) {
  // A folder, since SQLite puts a journal beside the draft.
  const auto scratch = OrFail(os::Temporary::FolderIn(os::FolderOf(destination)));
  const fs::path draft = scratch->path() / destination.filename();
  // An empty private file first, so that the keys are never readable by others.
  OrFail(os::WriteFileAtomically(draft, ""));
  const absl::Status copied =
      StatusOf([&] { source.Run("VACUUM INTO ?", {absolute(draft).string()}); });
  if (absl::IsResourceExhausted(copied)) {
    throw Failure(absl::ResourceExhaustedError("cannot write " + destination.string() +
                                               ": its disk is full"));
  }
  OrFail(copied);
  {
    Database copy(draft, /*create=*/false);
    if (!IsIntact(copy)) {
      throw Failure(absl::DataLossError("the ledger " + source.path().string() +
                                        " is damaged: restore a backup"));
    }
    finish(copy);
  }
  OrFail(os::RenameDurably(draft, destination));
}

}  // namespace

absl::Status CheckBackupDestination(const fs::path& destination) {
  if (IsReplaceable(destination)) return absl::OkStatus();
  return absl::InvalidArgumentError(destination.string() +
                                    " exists and is no earlier backup: choose another name");
}

absl::Status BackUpLedger(const fs::path& ledger,
                          const std::map<std::string, std::string>& key_files,
                          const fs::path& destination) {
  RETURN_IF_ERROR(CheckBackupDestination(destination));
  return StatusOf([&] {
    const auto source = OpenStoredLedger(ledger);
    CopyLedger(*source, destination, [&](Database& copy) {
      copy.Script("CREATE TABLE IF NOT EXISTS backup_keys (name TEXT PRIMARY KEY, contents BLOB)");
      for (const auto& [name, contents] : key_files) {
        copy.Run("REPLACE INTO backup_keys VALUES (?, ?)", {name, Blob{contents}});
      }
    });
  });
}

absl::StatusOr<bool> HasIssuedTokens(const fs::path& ledger) {
  return Catching([&]() -> absl::StatusOr<bool> {
    // The token of a local search lasts only as long as its process.
    return OpenStoredLedger(ledger)->Exists(
        "SELECT 1 FROM tokens t JOIN owners o ON o.id = t.owner WHERE o.name <> 'local'");
  });
}

absl::StatusOr<int64_t> LastServedAt(const fs::path& ledger) {
  return Catching([&]() -> absl::StatusOr<int64_t> {
    return OpenStoredLedger(ledger)->Int("SELECT wall_ms / 1000 FROM clock");
  });
}

absl::StatusOr<std::map<std::string, std::string>> ReadBackupKeys(const fs::path& backup) {
  if (!os::Exists(backup)) return absl::NotFoundError("there is no file " + backup.string());
  auto key_files = Catching([&]() -> absl::StatusOr<std::map<std::string, std::string>> {
    const auto source = Database::OpenToRead(backup);
    if (!HoldsKeys(*source)) {
      return absl::FailedPreconditionError(backup.string() + " is not a Hailstone backup");
    }
    if (!IsIntact(*source)) return absl::DataLossError("");
    std::map<std::string, std::string> files;
    for (Cursor row = source->Query("SELECT name, contents FROM backup_keys"); row.Next();) {
      // Only the last component, so that no backup can name a file outside the keys' folder.
      const std::string name = fs::path(row.Text()).filename();
      files[name] = row.Text();
    }
    return files;
  });
  if (!absl::IsDataLoss(key_files.status())) return key_files;
  return absl::DataLossError("the backup is damaged or cut short");
}

absl::Status CheckRestoreDestination(const fs::path& ledger) {
  // A stale log would be replayed into the restored file.
  for (const fs::path& present : {ledger, fs::path(ledger.string() + "-wal")}) {
    if (os::Exists(present)) {
      return absl::FailedPreconditionError(present.string() +
                                           " exists: restore into an empty data folder");
    }
  }
  return absl::OkStatus();
}

absl::Status RestoreLedger(const fs::path& backup, const fs::path& ledger) {
  RETURN_IF_ERROR(CheckRestoreDestination(ledger));
  RETURN_IF_ERROR(os::MakePrivateFolder(os::FolderOf(ledger)));
  return StatusOf([&] {
    CopyLedger(*OpenStoredLedger(backup), ledger, [](Database& copy) {
      copy.Script("PRAGMA secure_delete = ON; DROP TABLE backup_keys");
    });
  });
}

}  // namespace hailstone
