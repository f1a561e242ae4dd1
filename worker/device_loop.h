#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "worker/runner.h"
#include "worker/shared_session.h"

namespace hailstone {

// By job kind. Kinds may share a runner. The device stays open while any of them lives.
using Runners = std::map<std::string, std::shared_ptr<Runner>>;

struct WorkerDevice {
  std::string label;  // For the log.
  v1::Device description;
  // The first one's self-test runs at once, and the others' before their first lease.
  std::vector<std::string> kinds;
  std::function<absl::StatusOr<Runners>()> open;
};

// Runs the session's leases until it closes, and closes it if the device fails. During a pause the
// device is closed, which frees its memory.
void RunDevice(const WorkerDevice& device, SharedSession& shared, const WorkerOptions& options,
               const std::function<void(const std::string& reason)>& on_decline);

}  // namespace hailstone
