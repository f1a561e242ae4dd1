#include "worker/leasing/outbox.h"

#include <algorithm>
#include <utility>

namespace hailstone {
namespace {

// Work other than a listing makes a few dozen reports before it runs out of leases.
constexpr size_t kMaxUnsentReports = 256;

}  // namespace

void Outbox::Add(SealedReport report) {
  const auto place = report->has_fault() ? reports_.begin() : reports_.end();
  reports_.insert(place, std::move(report));
  ++revision_;
}

void Outbox::Remove(const SealedReport& report) { revision_ += std::erase(reports_, report); }

bool Outbox::DropProgress(const std::string& lease_id) {
  const size_t dropped = std::erase_if(reports_, [&](const SealedReport& report) {
    return report->lease_id() == lease_id && !report->hand_back();
  });
  revision_ += dropped;
  return dropped > 0 && !Holds(lease_id);
}

bool Outbox::Holds(const std::string& lease_id) const {
  return std::ranges::any_of(
      reports_, [&](const SealedReport& report) { return report->lease_id() == lease_id; });
}

bool Outbox::IsFull() const { return reports_.size() >= kMaxUnsentReports; }

}  // namespace hailstone
