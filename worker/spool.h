// Unsent reports on disk. Each device of each process has a folder in its owner's:
//
//   OWNER/ID.lock           held while that process lives
//   OWNER/ID/LEASE-SEQUENCE a report; LEASE-end hands the lease back, and LEASE-fault does so
//                           for a device that gave wrong results
//   OWNER/damaged/          files that could not be read
//
// A file is the line "hailstone-spool 1 CHECKSUM" and then a serialised v1::ReportRequest.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/status.h"
#include "os/files.h"
#include "worker/leasing/lease_reports.h"

namespace hailstone {

class Spool {
 public:
  // Touches nothing until it is used, so that a worker can start on a full disk.
  explicit Spool(const std::filesystem::path& owner_folder);
  // Leaves no trace if it is empty.
  ~Spool();

  // Makes the folder hold `reports` and no others. After a failure, call it again.
  absl::Status Mirror(const std::vector<SealedReport>& reports);

  // Takes over what dead processes left, in order within each lease.
  std::vector<SealedReport> Adopt();

  size_t size() const { return stored_.size(); }

 private:
  absl::Status Open();
  void AdoptFolder(const std::filesystem::path& folder, std::vector<SealedReport>& adopted);
  void SetAside(const std::filesystem::path& file, const absl::Status& cause) const;

  const std::filesystem::path folder_;
  std::optional<os::FileLock> lock_;
  std::set<std::string> stored_;
};

}  // namespace hailstone
