#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "worker/runner.h"
#include "worker/shared_session.h"

namespace hailstone {

// Waits that double.
struct BackOff {
  std::chrono::milliseconds first = std::chrono::seconds(1);
  std::chrono::milliseconds longest = std::chrono::minutes(5);

  // The wait that follows this many earlier ones.
  std::chrono::milliseconds After(int waits) const {
    return std::min(first * (1 << std::min(waits, 20)), longest);
  }
};

// By job kind. Kinds may share a runner. The device stays open while any of them lives.
using Runners = std::map<std::string, std::shared_ptr<Runner>>;

struct WorkerDevice {
  std::string label;  // For the log.
  v1::Device description;
  // The first one's self-test runs at once, and the others' before their first lease.
  std::vector<std::string> kinds;
  std::function<absl::StatusOr<Runners>()> open;
  // Frees what was made ready for `open`.
  std::function<void()> release = [] {};
  std::string type = "other";  // Or "gpu" or "cpu".
  bool stands_in = false;      // It leaves when another device appears.
  BackOff retries = {};
};

// Begins the device's first `open` now, on a thread of its own.
void StartOpening(WorkerDevice& device);

// Runs the session's leases until it closes. During a pause the device is closed, which frees its
// memory. After a fault that may pass, its leases are handed back, and it is opened and self-tested
// again. One that computes wrongly closes the session.
void RunDevice(const WorkerDevice& device, SharedSession& shared, const WorkerOptions& options,
               const std::function<void(const std::string& reason)>& on_decline);

}  // namespace hailstone
