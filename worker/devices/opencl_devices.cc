#include "worker/devices/opencl_devices.h"

#include <spdlog/spdlog.h>

#include <set>

#include "absl/strings/str_cat.h"
#include "worker/devices/device_process.h"

namespace hailstone {
namespace {

std::string LabelOf(size_t index) { return absl::StrCat("device ", index); }

// The device takes `lister`, which has its driver started, and leaves a fresh one in its place.
WorkerDevice DeviceOf(const internal::ListedDevice& listed, const DeviceUse& use,
                      std::shared_ptr<DeviceProcess>& lister) {
  v1::Device description;
  description.set_model(listed.model());
  description.set_vendor(listed.vendor());
  description.set_driver(listed.driver());
  description.set_memory_bytes(listed.memory_bytes());
  description.set_fp64(listed.fp64());
  const auto process = std::exchange(lister, std::make_shared<DeviceProcess>());
  return {.label = LabelOf(listed.index()),
          .description = description,
          .kinds = use.kinds,
          .open = [=] { return process->Open(listed.identity(), use); },
          .identity = listed.identity()};
}

class LateGpuFinder {
 public:
  LateGpuFinder(DeviceUse use, const std::vector<WorkerDevice>& chosen) : use_(std::move(use)) {
    for (const WorkerDevice& device : chosen) {
      identities_.insert(device.identity);
      labels_.insert(device.label);
    }
  }

  std::vector<WorkerDevice> operator()() {
    internal::DeviceListing listing;
    if (!lister_->List("gpu", /*logs=*/false, listing).ok()) return {};
    std::vector<WorkerDevice> found;
    for (const internal::ListedDevice& listed : listing.devices()) {
      if (!identities_.insert(listed.identity()).second) continue;
      WorkerDevice& device = found.emplace_back(DeviceOf(listed, use_, lister_));
      // Its arrival may have shifted the indices.
      for (size_t i = 0; !labels_.insert(device.label).second; ++i) device.label = LabelOf(i);
    }
    // Only a new process sees new devices.
    lister_->Stop();
    return found;
  }

 private:
  DeviceUse use_;
  std::shared_ptr<DeviceProcess> lister_ = std::make_shared<DeviceProcess>();
  std::set<std::string> identities_;
  std::set<std::string> labels_;
};

}  // namespace

absl::StatusOr<std::vector<WorkerDevice>> ChooseDevices(const std::string& choice,
                                                        const DeviceUse& use) {
  auto lister = std::make_shared<DeviceProcess>();
  internal::DeviceListing listing;
  if (absl::Status listed = lister->List(choice, /*logs=*/true, listing); !listed.ok()) {
    if (choice != "gpu" || !use.waits_for_gpu) return listed;
    for (const std::string& line : listing.missing()) spdlog::warn(line);
    spdlog::warn("{}; waiting for a GPU", std::string(listed.message()));
  }
  std::vector<WorkerDevice> devices;
  for (const internal::ListedDevice& listed : listing.devices()) {
    devices.push_back(DeviceOf(listed, use, lister));
    devices.back().stands_in = choice.empty() && listed.type() == "cpu";
  }
  return devices;
}

LateDevices WatchForDevices(const std::string& choice, const DeviceUse& use,
                            const std::vector<WorkerDevice>& chosen) {
  if (!choice.empty() && choice != "gpu" && choice != "all") return {};
  LateDevices late{.find = LateGpuFinder(use, chosen)};
  // With something to work on there is no hurry, and each look starts every driver.
  if (!chosen.empty()) late.looks.first = std::chrono::seconds(15);
  return late;
}

}  // namespace hailstone
