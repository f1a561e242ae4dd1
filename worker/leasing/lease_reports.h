#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hailstone/v1/worker.pb.h"

namespace hailstone {

// A report that will not change again, so that the network and the spool can share it.
using SealedReport = std::shared_ptr<const v1::ReportRequest>;

// Merges the pieces of progress on one lease into numbered reports.
class LeaseReports {
 public:
  explicit LeaseReports(const v1::Lease& lease);

  // Gives the reports, if any, that had to be sealed to take the piece.
  std::vector<SealedReport> Add(v1::Progress piece);

  // Null if nothing was added since the last report.
  SealedReport Seal();

  SealedReport HandBack(const std::string& declined = "") const;
  SealedReport HandBack(const v1::DeviceFault& fault) const;

  // The first task that no piece has covered.
  uint64_t next_task() const { return next_task_; }

 private:
  v1::ReportRequest blank_;
  uint64_t next_task_;
  std::optional<v1::Progress> pending_;
};

}  // namespace hailstone
