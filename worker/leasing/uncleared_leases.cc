#include "worker/leasing/uncleared_leases.h"

#include <algorithm>

namespace hailstone {

void UnclearedLeases::NoteSpotChecks(const v1::Lease& lease, uint32_t passed) {
  if (since_self_test_.empty() || since_self_test_.back().id != lease.id()) {
    since_self_test_.push_back({lease.id(), lease.kind(), 0});
  }
  passed_ += passed;
  since_self_test_.back().passed_by_its_end = passed_;
}

void UnclearedLeases::NoteSelfTestPassed(const std::string& kind) {
  std::erase_if(since_self_test_, [&](const Entry& entry) { return entry.kind == kind; });
}

std::string UnclearedLeases::FirstDoubtedByCheck() const {
  const auto first = std::ranges::find_if(since_self_test_, [this](const Entry& entry) {
    return passed_ - entry.passed_by_its_end < kSpotChecksToClear;
  });
  return first == since_self_test_.end() ? "" : first->id;
}

std::string UnclearedLeases::FirstDoubtedBySelfTest() const {
  return since_self_test_.empty() ? "" : since_self_test_.front().id;
}

}  // namespace hailstone
