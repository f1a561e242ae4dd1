// Walks a block's twigs on a device, in batches whose size follows the device's speed, and checks
// the device as docs/algorithm.md describes. Everything here throws opencl::Error.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "common/census/walk_plan.h"
#include "worker/collatz/device_forks.h"
#include "worker/collatz/tuning.h"
#include "worker/opencl/device.h"
#include "worker/runner.h"

namespace hailstone::collatz {

opencl::ProgramSpec WalkProgram(const Tuning& tuning);

class Walker {
 public:
  // The smallest buffers that work, which make every overflow common.
  enum class Buffers { kUsual, kCramped };

  Walker(opencl::Device& device, const Tuning& tuning, Buffers buffers = Buffers::kUsual);

  // Publishes the tasks, until `control` says stop.
  void Run(const WalkBlock& block, const WalkTasks& tasks, RunControl& control);

  // Walks a short block, and compares all that it finds with the host's walk.
  void SelfTest();

  // Of every batch so far, finished or not, but for the self-tests.
  uint64_t forks_walked() const { return forks_walked_; }

 private:
  class Batch;

  void WriteTables(const WalkBlock& block);

  const uint32_t group_size_;
  const uint32_t items_;
  const uint32_t note_capacity_;
  opencl::Kernel kernel_;
  opencl::Buffer<WalkTurn> turns_;
  opencl::Buffer<float> offshoot_sizes_;
  opencl::Buffer<uint16_t> descents_;
  opencl::Buffer<DeviceFork> pool_;
  opencl::Buffer<DeviceFork> poured_;
  opencl::Buffer<DeviceFork> noted_;
  opencl::Buffer<WalkSummary> summary_;
  opencl::Pinned<WalkSummary> host_summary_;
  opencl::Pinned<DeviceFork> host_notes_;
  opencl::Pinned<DeviceFork> host_copied_;
  opencl::Queue queue_;
  double forks_per_batch_;  // Carried from lease to lease.
  uint32_t nonce_ = std::random_device{}() | 1;
  uint64_t forks_walked_ = 0;
};

}  // namespace hailstone::collatz
