// A backup is one file that holds the ledger and the keys.
#pragma once

#include <filesystem>

#include "common/data_folder.h"
#include "common/status.h"

namespace hailstone {

// Safe beside a running coordinator.
absl::Status BackUpDataFolder(const DataFolder& folder, const std::filesystem::path& destination);

// Refuses a folder that has a ledger or a coordinator.
absl::Status RestoreDataFolder(const std::filesystem::path& backup, const DataFolder& folder);

}  // namespace hailstone
