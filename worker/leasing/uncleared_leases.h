// Which of a device's leases are in doubt if it proves to give wrong results.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hailstone/v1/worker.pb.h"

namespace hailstone {

// A device that is wrong on a tenth of its work passes this many spot checks once in 10^9 times.
inline constexpr uint64_t kSpotChecksToClear = 200;

// It knows only the leases that are spot-checked. A benchmark's answer is verified whole.
class UnclearedLeases {
 public:
  void NoteSpotChecks(const v1::Lease& lease, uint32_t passed);
  void NoteSelfTestPassed(const std::string& kind);

  // These give a lease's id, or nothing if only the current work is in doubt.

  // The earliest lease that later spot checks have not cleared.
  std::string FirstDoubtedByCheck() const;
  // The self-test has seen what the spot checks did not, so they clear nothing: this is the first
  // lease since the self-test last passed.
  std::string FirstDoubtedBySelfTest() const;

 private:
  struct Entry {
    std::string id;
    std::string kind;
    uint64_t passed_by_its_end;
  };

  std::vector<Entry> since_self_test_;
  uint64_t passed_ = 0;
};

}  // namespace hailstone
