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

// The work of one launch of each kernel. An item is a residue that the sieve looks at.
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
  uint64_t max_items = 0;    // Of a batch.
  double work_per_item = 0;  // Roughly, in starts tested. It sizes a block's first batch.
  uint32_t residue_capacity = 0;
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
  std::vector<opencl::Event> test;
};

class Pipeline {
 public:
  virtual ~Pipeline() = default;

  // Builds the kernels for `plan`, unless it has them.
  virtual void Build(const Plan& plan) = 0;

  // The lookup stage: makes the tables that no longer hold, and checks them. `order` must outlive
  // its batches.
  virtual BatchLimits Load(const Order& order) = 0;

  // The sieve and test stages. Returns at once.
  virtual Launches Enqueue(const Batch& batch, const Output& output) = 0;

  // Checks the answer to a batch that fitted its buffers. Gives the number of spot checks that the
  // test stage passed.
  virtual uint32_t Check(const Batch& batch, const BatchSummary& summary,
                         std::span<const Finding> findings) const = 0;
};

// These serve every engine but the exhaustive one.
opencl::ProgramSpec BoundedProgram(Engine engine, const Tuning& tuning,
                                   const opencl::DeviceInfo& device);
std::unique_ptr<Pipeline> MakeBoundedPipeline(opencl::Device& device, opencl::Queue& queue,
                                              const Tuning& tuning, Engine engine);

opencl::ProgramSpec ExhaustiveProgram(const Tuning& tuning, uint32_t k2);
std::unique_ptr<Pipeline> MakeExhaustivePipeline(opencl::Device& device, opencl::Queue& queue,
                                                 const Tuning& tuning);

// The rest is shared by the two pipelines.

// The files under kernels/collatz/ that every program starts with, and then `stages`.
opencl::ProgramSpec ProgramOf(std::initializer_list<std::string> stages, uint32_t group_size,
                              uint32_t window);

// The values of A in [lo, hi), at most, and the windows that each progression of them needs.
uint64_t CountOfA(Uint128 lo, Uint128 hi, uint32_t k);
uint32_t WindowCount(Uint128 lo, Uint128 hi, uint32_t k, uint32_t window);

// The most items whose progressions the kernels can count in 32 bits.
uint64_t MostItems(const Plan& plan, uint32_t window);

// All but `first_b`.
BatchArguments ArgumentsOf(const Plan& plan, const Batch& batch, const BatchLimits& limits,
                           uint32_t window);

}  // namespace hailstone::collatz
