#include "server/data_folder/folder_backup.h"

#include "server/data_folder/folder_claim.h"
#include "server/keys/keys.h"
#include "server/ledger/backup.h"

namespace hailstone {

absl::Status BackUpDataFolder(const DataFolder& folder, const std::filesystem::path& destination) {
  ASSIGN_OR_RETURN(const auto key_files, KeyFolder(folder).Export());
  return BackUpLedger(folder.Ledger(), key_files, destination);
}

absl::Status RestoreDataFolder(const std::filesystem::path& backup, const DataFolder& folder) {
  ASSIGN_OR_RETURN(const FolderClaim claim, FolderClaim::Take(folder));
  ASSIGN_OR_RETURN(const auto key_files, RestoreLedger(backup, folder.Ledger()));
  absl::Status imported = KeyFolder(folder).Import(key_files);
  // Served without its keys, the ledger would turn every worker away.
  if (!imported.ok()) os::Remove(folder.Ledger());
  return imported;
}

}  // namespace hailstone
