// Drops the witnesses that verified work has in excess because its leases were short. Each lease
// gets a later step and keeps just that step's witnesses, so its count can still be checked.
#pragma once

#include <cstdint>
#include <filesystem>

#include "absl/status/statusor.h"

namespace hailstone {

struct ThinningSummary {
  int64_t leases = 0;
  int64_t witnesses_dropped = 0;
};

// Each verified block keeps as many as one lease has, or as leases of the default longest length
// would have given it. It works beside a coordinator, and may be killed and repeated.
absl::StatusOr<ThinningSummary> ThinWitnesses(const std::filesystem::path& ledger);

}  // namespace hailstone
