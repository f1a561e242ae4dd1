// The protocol's limits. Input past one is refused before any work is done on it.
#pragma once

#include <cstddef>

#include "hailstone/v1/worker.pb.h"

namespace hailstone {

inline constexpr size_t kMaxRequestBytes = size_t{1} << 20;
inline constexpr size_t kMaxNameBytes = 128;
inline constexpr size_t kMaxReasonBytes = 512;
inline constexpr size_t kMaxFindingsPerReport = 4096;
inline constexpr size_t kMaxLeasesPerWorker = 4;
inline constexpr size_t kMaxSpooledLeaseIds = 256;

// No owner's token begins so.
inline constexpr char kPublicTokenPrefix[] = "public-";

inline size_t FindingsIn(const v1::Progress& progress) {
  const v1::CollatzFindings& findings = progress.collatz();
  return static_cast<size_t>(findings.hits_size()) + findings.witnesses_size() +
         findings.unresolved_size() + findings.long_runners_size() + findings.offshoots_size();
}

}  // namespace hailstone
