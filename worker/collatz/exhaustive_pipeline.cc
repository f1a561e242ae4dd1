// Drives kernels/collatz/exhaustive/. An item is a value of B.
#include <algorithm>
#include <cmath>

#include "worker/collatz/pipeline.h"

namespace hailstone::collatz {
namespace {

constexpr uint32_t kExhaustiveWindow = 64;

class ExhaustivePipeline : public Pipeline {
 public:
  ExhaustivePipeline(opencl::Device& device, opencl::Queue& queue, const Tuning& tuning)
      : device_(device), queue_(queue), tuning_(tuning) {}

  void Build(const Plan& plan) override {
    if (plan.k2 == built_k2_) return;
    const opencl::Program program = device_.Build(ExhaustiveProgram(tuning_, plan.k2));
    sieve_ = program.MakeKernel("Sieve");
    lookup_ = program.MakeKernel("Lookup");
    test_ = program.MakeKernel("Test");
    built_k2_ = plan.k2;
  }

  Workload Load(const Order& order) override {
    plan_ = &order.plan;
    if (residues_.size() == 0) {
      residues_ = device_.Allocate<uint32_t>(
          std::clamp<uint64_t>(device_.memory_left() / 64, 1024, uint64_t{1} << 22));
    }
    if (const size_t size = size_t{1} << plan_->k2; tails_.size() != size) {
      tails_ = {};
      jumps_ = device_.Allocate<uint64_t>(size);
      tails_ = device_.Allocate<uint32_t>(size);
      queue_.Launch(lookup_, {size, tuning_.group_size}, jumps_, tails_).Wait();
    }
    const auto starts = static_cast<double>(CountOfA(plan_->lo, plan_->hi, plan_->geometry.k));
    workload_ = {.items_per_task = uint64_t{1} << plan_->geometry.task_size,
                 .max_items = MostItems(*plan_, kExhaustiveWindow),
                 .work_per_item = starts * std::log2(static_cast<double>(plan_->hi)) / 16 + 8,
                 .residue_capacity = static_cast<uint32_t>(residues_.size()),
                 .survivor_capacity = 1};
    workload_.max_items = std::min<uint64_t>(workload_.max_items, residues_.size() * 3 / 4);
    return workload_;
  }

  Launches Enqueue(const Batch& batch, const Output& output) override {
    const Uint128 first_with_a = Uint128{1} << plan_->geometry.k;
    Launches launches;
    if (batch.lo < first_with_a) {
      Batch low = batch;
      low.hi = std::min(batch.hi, first_with_a);
      EnqueuePart(low, /*rules_hold=*/false, output, launches);
    }
    if (batch.hi > first_with_a) {
      Batch high = batch;
      high.lo = std::max(batch.lo, first_with_a);
      EnqueuePart(high, /*rules_hold=*/true, output, launches);
    }
    return launches;
  }

 private:
  // The two parts use the buffer in turn, but each has its own counter in the tally.
  void EnqueuePart(const Batch& batch, bool rules_hold, const Output& output, Launches& launches) {
    BatchArguments arguments = ArgumentsOf(*plan_, batch, workload_, kExhaustiveWindow, output);
    arguments.first_b = (batch.task << plan_->geometry.task_size) + batch.first_item;
    if (!rules_hold) arguments.remainders = 9;
    const uint32_t counter = rules_hold ? 0 : 1;
    launches.sieve.push_back(queue_.Launch(
        sieve_, {batch.items, tuning_.group_size}, arguments, static_cast<uint32_t>(batch.items),
        rules_hold ? plan_->delta_n : 0U, counter, output.tally, residues_));
    // The sieve keeps about a third, and the kernel loops over any more.
    const size_t units = batch.items * arguments.remainders * arguments.windows / 3 + 1;
    launches.test.push_back(queue_.Launch(test_, {units, tuning_.group_size}, arguments,
                                          rules_hold ? arguments.k : 0U, counter, residues_, jumps_,
                                          tails_, output.tally, output.findings));
  }

  opencl::Device& device_;
  opencl::Queue& queue_;
  const Tuning tuning_;
  uint32_t built_k2_ = 0;
  opencl::Kernel sieve_;
  opencl::Kernel lookup_;
  opencl::Kernel test_;
  opencl::Buffer<uint32_t> residues_;
  opencl::Buffer<uint64_t> jumps_;
  opencl::Buffer<uint32_t> tails_;
  const Plan* plan_ = nullptr;
  Workload workload_;
};

}  // namespace

opencl::ProgramSpec ExhaustiveProgram(const Tuning& tuning, uint32_t k2) {
  opencl::ProgramSpec spec =
      ProgramOf({"exhaustive/sieve.cl", "exhaustive/lookup.cl", "exhaustive/test.cl"},
                tuning.group_size, kExhaustiveWindow);
  spec.defines.insert({{"K2", k2}, {"MAX_DELTA_N", kMaxDeltaN}});
  return spec;
}

std::unique_ptr<Pipeline> MakeExhaustivePipeline(opencl::Device& device, opencl::Queue& queue,
                                                 const Tuning& tuning) {
  return std::make_unique<ExhaustivePipeline>(device, queue, tuning);
}

}  // namespace hailstone::collatz
