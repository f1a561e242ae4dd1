// An open device: the source of queues, programs and memory.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "common/status.h"
#include "worker/opencl/buffer.h"
#include "worker/opencl/discovery.h"
#include "worker/opencl/error.h"
#include "worker/opencl/program.h"
#include "worker/opencl/queue.h"

namespace hailstone::opencl {

class ProgramCache;

struct DeviceOptions {
  uint64_t max_memory_bytes = 0;  // 0 means all that the device has.
  // Where built programs are kept; empty for nowhere. By default, in the user's cache folder.
  std::optional<std::filesystem::path> cache_folder = std::nullopt;
};

// Thread-safe. All but Open throw Error.
class Device {
 public:
  static absl::StatusOr<std::unique_ptr<Device>> Open(const DeviceInfo& info,
                                                      const DeviceOptions& options = {});
  ~Device();

  const DeviceInfo& info() const { return info_; }
  cl_context context() const { return context_.get(); }

  Queue MakeQueue();
  Program Build(const ProgramSpec& spec);

  // Uninitialised, and counted against the memory limit until its last copy is gone. Past the
  // limit, the error is OutOfMemory.
  template <typename T>
  Buffer<T> Allocate(size_t count) {
    return {AllocateBytes(count * sizeof(T)), count};
  }
  template <typename T>
  Pinned<T> AllocatePinned(size_t count) {
    return {AllocatePinnedBytes(count * sizeof(T)), count};
  }

  // Fails as allocating this much would, but takes nothing.
  void RequireMemory(uint64_t bytes) const;

  uint64_t memory_limit() const { return memory_limit_; }
  uint64_t memory_left() const { return memory_limit_ - *memory_used_; }

 private:
  Device(const DeviceInfo& info, const DeviceOptions& options);

  Handle<cl_mem> AllocateBytes(size_t bytes);
  std::shared_ptr<void> AllocatePinnedBytes(size_t bytes);

  const DeviceInfo info_;
  const uint64_t memory_limit_;
  const std::shared_ptr<std::atomic<uint64_t>> memory_used_;
  const Handle<cl_context> context_;
  const std::unique_ptr<ProgramCache> programs_;
};

}  // namespace hailstone::opencl
