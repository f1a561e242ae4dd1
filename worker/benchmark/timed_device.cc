#include "worker/benchmark/timed_device.h"

#include <algorithm>
#include <bit>

namespace hailstone::benchmark {

TimedDevice::TimedDevice(opencl::Device& device, std::function<bool()> keep_going, size_t max_group)
    : device_(device),
      keep_going_(std::move(keep_going)),
      group_(std::bit_floor(
          std::min<size_t>({info().is_cpu ? 64U : 256U, info().max_group_size, max_group}))),
      queue_(device.MakeQueue()) {}

opencl::Program TimedDevice::Build(opencl::ProgramSpec spec) {
  const ScopeTimer timer = TimeBuild();
  spec.defines.try_emplace("GROUP", group_);
  return device_.Build(spec);
}

void TimedDevice::RequireFp64() const {
  if (info().fp64) return;
  throw opencl::Error(absl::StatusCode::kFailedPrecondition,
                      "the job needs fp64, which this device lacks");
}

Timing TimedDevice::Time(const std::function<void()>& compute) {
  constexpr double kBriefSeconds = 0.1;
  first_noted_ = last_noted_ = {};
  commands_ = {};
  host_seconds_ = 0;
  stopwatch_.Lap();
  compute();
  CountNotedCommands();
  const Timing timing{commands_.device_seconds + host_seconds_,
                      commands_.wall_seconds + host_seconds_};
  brief_ = timing.wall_seconds < kBriefSeconds;
  return timing;
}

void TimedDevice::AskToGoOn() {
  CountNotedCommands();
  if (keep_going_ && !keep_going_()) throw opencl::Error(absl::StatusCode::kCancelled, "stopped");
  stopwatch_.Lap();
}

void TimedDevice::Checkpoint() {
  if (!brief_) AskToGoOn();
}

void TimedDevice::InBatches(uint32_t count, uint64_t batch,
                            const std::function<void(uint32_t, uint32_t)>& launch) {
  for (uint32_t first = 0; first < count;) {
    const uint32_t end = first + std::clamp<uint64_t>(batch, 1, count - first);
    launch(first, end);
    Checkpoint();
    first = end;
  }
}

void TimedDevice::Note(const opencl::Event& event) {
  if (event.get() == nullptr) return;
  if (first_noted_.get() == nullptr) first_noted_ = event;
  last_noted_ = event;
}

void TimedDevice::CountNotedCommands() {
  if (first_noted_.get() == nullptr) return;
  commands_.device_seconds += last_noted_.SecondsSince(first_noted_);
  commands_.wall_seconds += stopwatch_.Lap();
  first_noted_ = last_noted_ = {};
}

}  // namespace hailstone::benchmark
