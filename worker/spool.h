// Unsent reports on disk. Each device of each process has a folder in its owner's:
//
//   OWNER/ID-TAG/LEASE-SEQUENCE  a report; LEASE-end hands the lease back, and LEASE-fault does so
//                                for a device that gave wrong results
//   OWNER/ID/                    such a folder that is free for anybody
//   OWNER/damaged/               files that could not be read
//
// OWNER follows from the owner's name, so one that was renamed has several.
// TAG names the process (os/process_tag.h). Another machine that shares the folder cannot see that
// process, so it goes by the folder's time of change, which a living one keeps moving.
//
// A file is the line "hailstone-spool 1 CHECKSUM" and then a serialised v1::ReportRequest.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/status.h"
#include "os/files.h"
#include "worker/leasing/lease_reports.h"

namespace hailstone {

// The ids of a few leases from each owner's folder in `root`, with that folder. The coordinator can
// tell by them whose it is.
std::map<std::string, std::filesystem::path> SampleSpools(const std::filesystem::path& root);

class Spool {
 public:
  // Another machine's process counts as dead once Adopt has found its folder unchanged this often.
  static constexpr int kSilentLooks = 6;

  // Touches nothing until it is used, so that a worker can start on a full disk.
  // It adopts from the folders of the owner's earlier names too.
  explicit Spool(const std::filesystem::path& owner_folder,
                 std::set<std::filesystem::path> earlier_folders = {});
  // Leaves no trace if it is empty.
  ~Spool();

  // Makes the folder hold `reports` and no others. After a failure, call it again.
  absl::Status Mirror(const std::vector<SealedReport>& reports);

  // Takes over what dead processes left, in order within each lease, and shows that this one lives.
  // All must call it at the same interval.
  std::vector<SealedReport> Adopt();

  size_t size() const { return stored_.size(); }

 private:
  struct Silence {
    std::filesystem::file_time_type since;
    int looks = 0;
  };

  bool IsAbandoned(const std::filesystem::path& folder);
  void AdoptFolder(const std::filesystem::path& folder, std::vector<SealedReport>& adopted);
  void SetAside(const std::filesystem::path& file, const absl::Status& cause) const;

  const std::filesystem::path folder_;
  std::set<std::filesystem::path> owner_folders_;
  std::map<std::filesystem::path, Silence> silences_;
  std::set<std::string> stored_;
};

}  // namespace hailstone
