#pragma once

#include <functional>
#include <optional>
#include <random>
#include <string>

#include "rpc/api.h"
#include "worker/desk.h"
#include "worker/options.h"
#include "worker/spool_keeper.h"

namespace hailstone {

// Makes one device's calls to the coordinator, and tries each again for as long as it takes.
class Courier {
 public:
  // `label` names the device in the log. `on_lease_settled` follows each lease's last report.
  Courier(WorkerApi& api, Desk& desk, v1::HelloRequest hello, const WorkerOptions& options,
          std::string label, std::function<void()> on_lease_settled);

  // Returns when the desk is closed and its reports are sent or spooled. It closes the desk itself
  // if the coordinator turns this worker away for good.
  void Run();

 private:
  // False when there is nothing more to do.
  absl::StatusOr<bool> RunErrand();
  absl::Status Greet();
  void TakeLeave();
  absl::Status Deliver(const v1::ReportRequest& report);
  absl::Status Renew(const std::vector<std::string>& lease_ids);
  absl::Status Acquire(const std::vector<std::string>& held_lease_ids);

  // The error to end with, if trying again cannot help.
  std::optional<absl::Status> AsFinal(const absl::Status& failure) const;
  bool BackOff(const absl::Status& failure);
  void Succeeded();

  void NoteStanding(const v1::Standing& standing);
  void LogStanding();

  WorkerApi& api_;
  Desk& desk_;
  const v1::HelloRequest hello_;
  const WorkerOptions& options_;
  const std::string label_;
  const std::function<void()> on_lease_settled_;
  std::optional<SpoolKeeper> spool_keeper_;

  bool known_ = false;                    // To the coordinator.
  std::optional<v1::Standing> standing_;  // From the first answer on.
  Desk::Clock::time_point log_standing_at_;
  bool waiting_for_work_ = false;

  std::minstd_rand jitter_{std::random_device{}()};
  Desk::Clock::duration retry_limit_;
  bool failed_last_ = false;
  absl::Status logged_failure_;
  Desk::Clock::time_point log_failure_at_;
};

}  // namespace hailstone
