// A backup is a ledger with one more table, which holds the key files.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "common/status.h"

namespace hailstone {

// Refuses a `destination` that exists and is no earlier backup.
absl::Status CheckBackupDestination(const std::filesystem::path& destination);

// Safe beside a running coordinator. `destination` is replaced only by a complete and intact copy,
// and only if it is an earlier backup. The copy has the ledger's own schema version.
absl::Status BackUpLedger(const std::filesystem::path& ledger,
                          const std::map<std::string, std::string>& key_files,
                          const std::filesystem::path& destination);

// Whether a join string was ever issued from a ledger or a backup. kNotFound if there is none.
absl::StatusOr<bool> HasIssuedTokens(const std::filesystem::path& ledger);

// When a coordinator last wrote to a ledger or a backup, in seconds since 1970; 0 if none has.
absl::StatusOr<int64_t> LastServedAt(const std::filesystem::path& ledger);

// The key files by name. Refuses a backup that is not intact. It may be of any version.
absl::StatusOr<std::map<std::string, std::string>> ReadBackupKeys(
    const std::filesystem::path& backup);

// Refuses a `ledger` that exists, or whose log does.
absl::Status CheckRestoreDestination(const std::filesystem::path& ledger);

// Makes `ledger` from a backup, without its key files.
absl::Status RestoreLedger(const std::filesystem::path& backup,
                           const std::filesystem::path& ledger);

}  // namespace hailstone
