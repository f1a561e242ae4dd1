// A backup is a ledger with one more table, which holds the key files.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "common/status.h"

namespace hailstone {

// Refuses a `destination` that exists and is no earlier backup.
absl::Status CheckBackupDestination(const std::filesystem::path& destination);

// Safe beside a running coordinator. `destination` is replaced only by a complete copy, and only
// if it is an earlier backup.
absl::Status BackUpLedger(const std::filesystem::path& ledger,
                          const std::map<std::string, std::string>& key_files,
                          const std::filesystem::path& destination);

// Makes `ledger`, which must not exist, from a backup, and returns the key files by name.
absl::StatusOr<std::map<std::string, std::string>> RestoreLedger(
    const std::filesystem::path& backup, const std::filesystem::path& ledger);

}  // namespace hailstone
