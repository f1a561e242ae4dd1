#include "server/ledger/backup.h"

#include "absl/cleanup/cleanup.h"
#include "os/files.h"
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
  return Catching([&]() -> absl::StatusOr<bool> {
           Database existing(path, /*create=*/false);
           return HoldsKeys(existing);
         })
      .value_or(false);
}

// Copies `source` in one read transaction, lets `finish` change the copy, and puts it in place.
template <typename Finish>
void CopyLedger(Database& source, const fs::path& destination, const Finish& finish) {
  const fs::path draft = destination.string() + ".draft";
  const absl::Cleanup remover = [&] {
    std::error_code ignored;
    remove(draft, ignored);
  };
  // An empty private file first, so that the keys are never readable by others.
  OrFail(os::WriteFileAtomically(draft, ""));
  const absl::Status copied = Catching([&] {
    source.Run("VACUUM INTO ?", {absolute(draft).string()});
    return absl::OkStatus();
  });
  if (absl::IsResourceExhausted(copied)) {
    throw Failure(absl::ResourceExhaustedError("cannot write " + destination.string() +
                                               ": its disk is full"));
  }
  OrFail(copied);
  {
    Database copy(draft, /*create=*/false);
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
  return Catching([&] {
    const auto source = OpenStoredLedger(ledger);
    CopyLedger(*source, destination, [&](Database& copy) {
      copy.Script("CREATE TABLE IF NOT EXISTS backup_keys (name TEXT PRIMARY KEY, contents BLOB)");
      for (const auto& [name, contents] : key_files) {
        copy.Run("REPLACE INTO backup_keys VALUES (?, ?)", {name, Blob{contents}});
      }
    });
    return absl::OkStatus();
  });
}

absl::StatusOr<std::map<std::string, std::string>> RestoreLedger(const fs::path& backup,
                                                                 const fs::path& ledger) {
  using KeyFiles = std::map<std::string, std::string>;
  std::error_code error;
  // A stale log would be replayed into the restored file.
  for (const fs::path& present : {ledger, fs::path(ledger.string() + "-wal")}) {
    if (exists(present, error)) {
      return absl::FailedPreconditionError(present.string() +
                                           " exists: restore into an empty data folder");
    }
  }
  if (!exists(backup, error)) return absl::NotFoundError("there is no file " + backup.string());
  return Catching([&]() -> absl::StatusOr<KeyFiles> {
    Database source(backup, /*create=*/false);
    if (!HoldsKeys(source)) {
      return absl::FailedPreconditionError(backup.string() + " is not a Hailstone backup");
    }
    KeyFiles key_files;
    for (Cursor row = source.Query("SELECT name, contents FROM backup_keys"); row.Next();) {
      // Only the last component, so that no backup can name a file outside the keys' folder.
      const std::string name = fs::path(row.Text()).filename();
      key_files[name] = row.Text();
    }
    if (ledger.has_parent_path()) RETURN_IF_ERROR(os::MakePrivateFolder(ledger.parent_path()));
    CopyLedger(source, ledger, [](Database& copy) {
      copy.Script("PRAGMA secure_delete = ON; DROP TABLE backup_keys");
    });
    return key_files;
  });
}

}  // namespace hailstone
