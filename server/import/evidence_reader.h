#pragma once

#include <filesystem>

#include "server/import/evidence.h"

namespace hailstone::importing {

// Refuses what is malformed or past a limit. Whether it is true is another matter.
ExportedEvidence ReadEvidence(const std::filesystem::path& folder);

}  // namespace hailstone::importing
