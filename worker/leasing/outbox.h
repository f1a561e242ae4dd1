#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include "worker/leasing/lease_reports.h"

namespace hailstone {

// The reports that the coordinator has not yet answered, in the order of sending.
class Outbox {
 public:
  // A device's fault goes first, and any other report last.
  void Add(SealedReport report);
  void Remove(const SealedReport& report);
  // Keeps the lease's hand-backs. Says whether that leaves the lease without the report that ended
  // it.
  bool DropProgress(const std::string& lease_id);

  bool Holds(const std::string& lease_id) const;
  // The device should wait, so that a listing cannot fill the memory during an outage.
  bool IsFull() const;
  const std::deque<SealedReport>& reports() const { return reports_; }
  // Grows with every change.
  uint64_t revision() const { return revision_; }

 private:
  std::deque<SealedReport> reports_;
  uint64_t revision_ = 0;
};

}  // namespace hailstone
