// The one device of a device's process, with its runners. If a kernel refuses the size of its
// work-groups, the device is opened again as one that allows only half as much.
#pragma once

#include <functional>
#include <string>

#include "common/mutex.h"
#include "worker/devices/runners.h"

namespace hailstone {

// For one thread, but any other may call Prepare.
class OpenDevice {
 public:
  absl::Status Open(const std::string& identity, const DeviceUse& use);

  // As Runner has them.
  absl::Status SelfTest(const std::string& kind);
  void Prepare(const v1::Lease& lease);
  absl::Status Run(const v1::Lease& lease, RunControl& control);

 private:
  absl::Status Reopen();
  absl::Status WithSmallerGroupsIfNeeded(const std::string& kind,
                                         const std::function<absl::Status(Runner&)>& use);

  opencl::DeviceInfo info_;
  DeviceUse use_;
  Mutex preparing_;  // Held to prepare, to self-test and to change the runners.
  Runners runners_;
};

}  // namespace hailstone
