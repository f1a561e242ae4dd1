// The protocol's limits. Input past one is refused before any work is done on it.
#pragma once

#include <cstddef>

namespace hailstone {

inline constexpr size_t kMaxRequestBytes = size_t{1} << 20;
inline constexpr size_t kMaxNameBytes = 128;
inline constexpr size_t kMaxReasonBytes = 512;
// Hits, witnesses and unresolved starts together.
inline constexpr size_t kMaxFindingsPerReport = 4096;
inline constexpr size_t kMaxLeasesPerWorker = 4;
inline constexpr size_t kMaxSpooledLeaseIds = 256;

// No owner's token begins so.
inline constexpr char kPublicTokenPrefix[] = "public-";

}  // namespace hailstone
