#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "server/ledger/access_mode.h"
#include "server/ledger/database.h"

namespace hailstone {

// migrations/N.sql takes a ledger from version N-1 to N. A released one never changes.
inline constexpr int64_t kSchemaVersion = 6;

// Throws a Failure, having changed nothing, if the file is no ledger or is from a newer version.
std::unique_ptr<Database> OpenLedger(const std::filesystem::path& path, AccessMode mode);

// The same as kRead, but in the file's own schema, whichever version that is.
std::unique_ptr<Database> OpenStoredLedger(const std::filesystem::path& path);

}  // namespace hailstone
