// An engine's three stages on a device. Everything here throws opencl::Error.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "worker/collatz/device_types.h"
#include "worker/collatz/order.h"
#include "worker/collatz/tuning.h"
#include "worker/opencl/device.h"

namespace hailstone::collatz {

// The work of one launch of each kernel. An item is one of the geometry's places.
struct Batch {
  uint64_t task = 0;
  uint64_t first_item = 0;  // Within that task. The items may run on into the next tasks.
  uint64_t items = 0;
  Uint128 lo = 0;  // The plan's range, or a part of it.
  Uint128 hi = 0;
  uint32_t nonce = 0;        // Not 0, and not that of a recent batch.
  uint32_t sample_bits = 0;  // Each kernel takes up to 2^this samples.
};

// What batches of the loaded order are like.
struct BatchLimits {
  uint64_t items_per_task = 0;
  uint64_t max_items = 0;        // Of a batch.
  double work_per_item = 0;      // Roughly, in starts tested. It sizes a block's first batch.
  double least_work = 0;         // A smaller batch would be little quicker.
  uint32_t sieved_capacity = 0;  // Of residues or rows.
  uint32_t survivor_capacity = 0;
};

inline constexpr uint32_t kFindingCapacity = 8192;

// Where a batch's answers go. The summary starts at zero.
struct Output {
  opencl::Buffer<BatchSummary> summary;
  opencl::Buffer<Finding> findings;
};

struct Launches {
  std::vector<opencl::Event> sieve;
  std::vector<opencl::Event> lookup;
  std::vector<opencl::Event> test;
};

class Pipeline {
 public:
  virtual ~Pipeline() = default;

  // Builds the kernels for `plan`, unless it has them.
  virtual void Build(const Plan& plan) = 0;

  // Makes the tables that no longer hold, and checks them. `order` must outlive
  // its batches.
  virtual BatchLimits Load(const Order& order) = 0;

  // Returns at once.
  virtual Launches Enqueue(const Batch& batch, const Output& output) = 0;

  // The share of the fullest buffer that a batch asked for. Above 1, its answers are incomplete.
  // Even then it checks that each kernel ran on this very batch.
  virtual double FillOf(const Batch& batch, const BatchSummary& summary) const = 0;

  // Checks the answer to a batch that fitted its buffers. Gives the number of spot checks that the
  // test stage passed.
  virtual uint32_t Check(const Batch& batch, const BatchSummary& summary,
                         std::span<const Finding> findings) const = 0;
};

// These serve every engine but the exhaustive one.
opencl::ProgramSpec JoinProgram(Engine engine, const Tuning& tuning,
                                const opencl::DeviceInfo& device);
std::unique_ptr<Pipeline> MakeJoinPipeline(opencl::Device& device, opencl::Queue& queue,
                                           const Tuning& tuning);

opencl::ProgramSpec ExhaustiveProgram(const Tuning& tuning, uint32_t k2);
std::unique_ptr<Pipeline> MakeExhaustivePipeline(opencl::Device& device, opencl::Queue& queue,
                                                 const Tuning& tuning);

// The rest is shared by the two pipelines.

// The files under kernels/collatz/ that every program starts with, and then `stages`.
opencl::ProgramSpec ProgramOf(std::initializer_list<std::string> stages, uint32_t group_size);

// All but what the exhaustive engine alone needs: `first_b` and `windows`.
BatchArguments ArgumentsOf(const Order& order, const Batch& batch, const BatchLimits& limits);

}  // namespace hailstone::collatz
