// Drives kernels/collatz/exhaustive/. An item is a value of B.
#include <algorithm>
#include <cmath>

#include "worker/collatz/exhaustive_checks.h"
#include "worker/collatz/pipeline.h"

namespace hailstone::collatz {
namespace {

// The values of A in [lo, hi), at most, and the windows that each progression of them needs.
uint64_t CountOfA(Uint128 lo, Uint128 hi, uint32_t k) {
  return static_cast<uint64_t>(((hi - 1) >> k) - (lo >> k) + 1);
}

uint32_t WindowCount(Uint128 lo, Uint128 hi, uint32_t k) {
  return static_cast<uint32_t>((CountOfA(lo, hi, k) - 1) / (uint64_t{9} * kWindow) + 1);
}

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

  BatchLimits Load(const Order& order) override {
    order_ = &order;
    plan_ = &order.plan;
    if (residues_.size() == 0) {
      residues_ = device_.Allocate<uint32_t>(
          std::clamp<uint64_t>(device_.memory_left() / 64, 1024, uint64_t{1} << 22));
    }
    if (const size_t size = size_t{1} << plan_->k2; tails_.size() != size) {
      tails_ = {};
      jumps_ = device_.Allocate<uint64_t>(size);
      auto tails = device_.Allocate<uint32_t>(size);
      // New memory may still hold an earlier table, which would hide a launch that skips work.
      queue_.Clear(jumps_);
      queue_.Launch(lookup_, {size, tuning_.group_size}, jumps_, tails);
      CheckExhaustiveTables(plan_->k2, queue_.Read(jumps_), queue_.Read(tails));
      tails_ = std::move(tails);
    }
    const auto starts = static_cast<double>(CountOfA(plan_->lo, plan_->hi, plan_->geometry.k));
    limits_ = {
        .items_per_task = uint64_t{1} << plan_->geometry.task_size,
        // The kernels count progressions in 32 bits.
        .max_items = (uint64_t{1} << 31) / 9 / WindowCount(plan_->lo, plan_->hi, plan_->geometry.k),
        .work_per_item = starts * std::log2(static_cast<double>(plan_->hi)) / 16 + 8,
        .sieved_capacity = static_cast<uint32_t>(residues_.size()),
        .survivor_capacity = 1};
    limits_.max_items = std::min<uint64_t>(limits_.max_items, residues_.size() * 3 / 4);
    return limits_;
  }

  Launches Enqueue(const Batch& batch, const Output& output) override {
    Launches launches;
    for (const ExhaustivePart& part : PartsOf(batch)) {
      const BatchArguments& arguments = part.launch.arguments;
      launches.sieve.push_back(queue_.Launch(sieve_, {batch.items, tuning_.group_size}, arguments,
                                             static_cast<uint32_t>(batch.items), part.delta_n,
                                             part.list, output.summary, residues_));
      // The sieve keeps about a third, and the kernel loops over any more.
      const size_t units = batch.items * part.ProgressionsPerResidue() / 3 + 1;
      launches.test.push_back(queue_.Launch(test_, {units, tuning_.group_size}, arguments,
                                            part.shared_steps, part.list, residues_, jumps_, tails_,
                                            output.summary, output.findings));
    }
    return launches;
  }

  double FillOf(const Batch& batch, const BatchSummary& summary) const override {
    CheckStagesRan(batch, summary, 2);
    return static_cast<double>(std::ranges::max(summary.residues)) / limits_.sieved_capacity;
  }

  uint32_t Check(const Batch& batch, const BatchSummary& summary,
                 std::span<const Finding> findings) const override {
    return CheckExhaustiveBatch(*order_, PartsOf(batch), summary, findings);
  }

 private:
  // The starts with A = 0, to which no rule applies, and the rest. The two use the buffer of
  // residues in turn, but each has its own counter and its own samples.
  std::vector<ExhaustivePart> PartsOf(const Batch& batch) const {
    const Uint128 first_with_a = Uint128{1} << plan_->geometry.k;
    const bool has_both = batch.lo < first_with_a && batch.hi > first_with_a;
    std::vector<ExhaustivePart> parts;
    for (const bool rules_hold : {false, true}) {
      Batch part = batch;
      if (rules_hold) part.lo = std::max(batch.lo, first_with_a);
      if (!rules_hold) part.hi = std::min(batch.hi, first_with_a);
      if (part.lo >= part.hi) continue;
      if (has_both) --part.sample_bits;
      BatchArguments arguments = ArgumentsOf(*order_, part, limits_);
      arguments.windows = WindowCount(part.lo, part.hi, arguments.k);
      arguments.first_b = (batch.task << plan_->geometry.task_size) + batch.first_item;
      arguments.first_sample = parts.size() << part.sample_bits;
      if (!rules_hold) arguments.remainders = 9;
      parts.push_back({.launch = {part, arguments},
                       .list = rules_hold ? 0U : 1U,
                       .delta_n = rules_hold ? plan_->delta_n : 0,
                       .shared_steps = rules_hold ? arguments.k : 0});
    }
    return parts;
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
  const Order* order_ = nullptr;
  const Plan* plan_ = nullptr;
  BatchLimits limits_;
};

}  // namespace

opencl::ProgramSpec ExhaustiveProgram(const Tuning& tuning, uint32_t k2) {
  opencl::ProgramSpec spec = ProgramOf({"exhaustive/progressions.cl", "exhaustive/sieve.cl",
                                        "exhaustive/lookup.cl", "exhaustive/test.cl"},
                                       tuning.group_size);
  spec.defines.insert({{"WINDOW", kWindow}, {"K2", k2}, {"MAX_DELTA_N", kMaxDeltaN}});
  return spec;
}

std::unique_ptr<Pipeline> MakeExhaustivePipeline(opencl::Device& device, opencl::Queue& queue,
                                                 const Tuning& tuning) {
  return std::make_unique<ExhaustivePipeline>(device, queue, tuning);
}

}  // namespace hailstone::collatz
