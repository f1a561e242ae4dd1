// Drives kernels/collatz/bounded/. An item is a live prefix with a value for the rest of B.
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "worker/collatz/bounded_checks.h"
#include "worker/collatz/bounded_tables.h"
#include "worker/collatz/pipeline.h"

namespace hailstone::collatz {
namespace {

struct PrefixRun {
  uint32_t bits;
  uint32_t count;
  uint32_t first;
  uint32_t items;
};

struct Reach {
  uint32_t look_ahead;
  uint32_t jumps;
  uint32_t sampled;
  uint32_t narrow;
  std::array<int32_t, kMaxSift> bars{};
  std::array<int32_t, kMaxSift> ceilings{};
};

// A path rises by a factor f with probability 1/f. Those that outgrow the narrow arithmetic are
// taken one step at a time, which a margin of 20 bits makes rare enough. The other engines spend
// less on the other starts, so they need more.
bool IsNarrow(const Plan& plan, const Tuning& tuning) {
  const uint32_t margin = plan.engine == Engine::kBounded ? 20 : 23;
  return plan.hi <= Uint128{1} << (64 + tuning.jump_steps - margin);
}

// Where a sampled progression notes its starts: at the end of a turn, past all that the earlier
// passes rule on, and late enough for a value's highest bits to have told.
uint32_t SampledJumps(const Tuning& tuning) {
  const uint32_t jumps =
      std::max({tuning.first_sift, tuning.second_sift, 128 / tuning.jump_steps + 1});
  return (jumps + tuning.follow_jumps - 1) / tuning.follow_jumps * tuning.follow_jumps;
}

class BoundedPipeline : public Pipeline {
 public:
  BoundedPipeline(opencl::Device& device, opencl::Queue& queue, const Tuning& tuning, Engine engine)
      : device_(device), queue_(queue), tuning_(tuning), engine_(engine) {}

  void Build(const Plan& /*plan*/) override {
    if (finish_.get() != nullptr) return;
    program_ = device_.Build(BoundedProgram(engine_, tuning_, device_.info()));
    sieve_ = program_.MakeKernel("Sieve");
    test_ = program_.MakeKernel("Test");
    finish_ = program_.MakeKernel("Finish");
  }

  BatchLimits Load(const Order& order) override {
    if (!tables_) Allocate();
    order_ = &order;
    tables_->Load(order);
    prefix_count_ = tables_->prefixes().size();

    const Plan& plan = order.plan;
    const uint32_t k = plan.geometry.k;
    const uint32_t jumps = (std::max(order.last_step(), k) - k) / tuning_.jump_steps;
    reach_ = {.look_ahead = tables_->look_ahead(),
              .jumps = jumps,
              .sampled = std::min(jumps, SampledJumps(tuning_)),
              .narrow = IsNarrow(plan, tuning_)};
    const JumpCourse& course = tables_->course();
    std::copy_n(course.bars.begin(), kMaxSift, reach_.bars.begin());
    if (order.has_ceiling())
      std::copy_n(course.ceilings.begin(), kMaxSift, reach_.ceilings.begin());
    const double prefix_share =
        std::ldexp(prefix_count_, -static_cast<int>(tables_->prefix_bits()));
    const auto alive_per_item = [&](uint32_t steps) {
      return order.rules->AliveShare(std::min(steps, order.last_step())) /
             std::max(prefix_share, 1e-9);
    };
    progressions_per_item_ = 9 * alive_per_item(k);
    // Offsets of residues have 32 bits, and a batch may start late in its first round.
    const uint64_t rounds = (uint64_t{1} << (32 - tables_->prefix_bits())) - 1;
    limits_.items_per_task = uint64_t{prefix_count_}
                             << (plan.geometry.task_size - tables_->prefix_bits());
    limits_.max_items = std::min(MostItems(plan, kBoundedWindow), rounds * prefix_count_);
    limits_.work_per_item =
        static_cast<double>(CountOfA(plan.lo, plan.hi, k)) *
            (alive_per_item(k + tables_->look_ahead()) + 200 * alive_per_item(order.last_step())) +
        10 * progressions_per_item_ + 2;
    return limits_;
  }

  Launches Enqueue(const Batch& batch, const Output& output) override {
    const Plan& plan = order_->plan;
    const uint32_t last_step = order_->last_step();
    const BatchArguments arguments = ArgumentsFor(batch);
    const PrefixRun run{.bits = tables_->prefix_bits(),
                        .count = prefix_count_,
                        .first = static_cast<uint32_t>(batch.first_item % prefix_count_),
                        .items = static_cast<uint32_t>(batch.items)};
    // The kernels loop over whatever these two guesses leave out.
    const auto progressions = static_cast<size_t>(1 + 1.02 * progressions_per_item_ * run.items *
                                                          static_cast<double>(arguments.windows));
    const size_t finishers = size_t{device_.info().compute_units} * 256;
    const BoundedTables::Buffers& tables = tables_->buffers();
    Launches launches;
    launches.sieve = {queue_.Launch(sieve_, Items(run.items), arguments, run, tables.prefixes,
                                    tables.rules, last_step, tables_->least_odd_steps(),
                                    output.summary, residues_)};
    launches.test = {
        queue_.Launch(test_, Items(progressions), arguments, residues_, tables.jumps, tables.course,
                      tables.vectors, reach_, output.summary, survivors_),
        queue_.Launch(finish_, Items(finishers), arguments, survivors_, tables.rules, last_step,
                      ReportsLiveStarts(plan) ? Finding::kWitness : 0U, output.summary,
                      output.findings)};
    return launches;
  }

  uint32_t Check(const Batch& batch, const BatchSummary& summary,
                 std::span<const Finding> findings) const override {
    const BoundedChecks checks{
        .order = *order_,
        .course = tables_->course(),
        .prefixes = tables_->prefixes(),
        .prefix_bits = tables_->prefix_bits(),
        .least_odd_steps = tables_->least_odd_steps(),
        .sampled_steps = order_->plan.geometry.k + SampledJumps(tuning_) * tuning_.jump_steps};
    return checks.Check({batch, ArgumentsFor(batch), kBoundedWindow}, summary, findings);
  }

 private:
  BatchArguments ArgumentsFor(const Batch& batch) const {
    const Plan& plan = order_->plan;
    BatchArguments arguments = ArgumentsOf(plan, batch, limits_, kBoundedWindow);
    arguments.first_b = (batch.task << plan.geometry.task_size) +
                        (batch.first_item / prefix_count_ << tables_->prefix_bits());
    return arguments;
  }

  opencl::Range Items(size_t count) const { return {count, tuning_.group_size}; }

  // Each of the large buffers gets at most a share of the memory, and batches shrink to fit them.
  void Allocate() {
    const uint64_t share = std::min(device_.memory_left() / 8, device_.info().max_buffer_bytes);
    const uint64_t units = std::max(device_.info().compute_units, 4U);
    limits_.residue_capacity = MostThatFit(share, sizeof(uint32_t) * kClasses, units << 15);
    limits_.survivor_capacity = MostThatFit(share, 4 * sizeof(Wide), units << 12);
    residues_ = device_.Allocate<uint32_t>(size_t{kClasses} * limits_.residue_capacity);
    survivors_ = device_.Allocate<Wide>(limits_.survivor_capacity);
    tables_.emplace(device_, queue_, program_, tuning_, engine_, share);
  }

  opencl::Device& device_;
  opencl::Queue& queue_;
  const Tuning tuning_;
  const Engine engine_;
  opencl::Program program_;
  opencl::Kernel sieve_, test_, finish_;
  std::optional<BoundedTables> tables_;
  opencl::Buffer<uint32_t> residues_;
  opencl::Buffer<Wide> survivors_;

  const Order* order_ = nullptr;
  BatchLimits limits_;
  uint32_t prefix_count_ = 0;
  Reach reach_{};
  double progressions_per_item_ = 0;
};

}  // namespace

opencl::ProgramSpec BoundedProgram(Engine engine, const Tuning& tuning,
                                   const opencl::DeviceInfo& device) {
  opencl::ProgramSpec spec =
      ProgramOf({"bounded/rules.cl", "bounded/sieve.cl", "bounded/lookup.cl", "bounded/jump.cl",
                 "bounded/passes.cl", "bounded/test.cl", "bounded/finish.cl"},
                tuning.group_size, kBoundedWindow);
  spec.defines.insert({{"CEILING", HasCeiling(engine) ? 1 : 0},
                       {"MERGES", MergesOf(engine) == Merges::kPutOut ? 1 : 0},
                       {"FLYER_STEPS", kFlyerSteps},
                       {"RULE_STEPS", kRuleSteps},
                       {"OPEN_CLASS", OpenClass(engine)},
                       {"JUMP_STEPS", tuning.jump_steps},
                       {"LEVEL_SCALE", kLevelScale},
                       {"MAX_SIFT", kMaxSift},
                       {"LEVEL_ODD", kLevelOdd},
                       {"KNOWN_JUMPS", tuning.look_ahead / tuning.jump_steps},
                       {"FIRST_SIFT", tuning.first_sift},
                       {"SECOND_SIFT", tuning.second_sift},
                       {"SIFT_WIDTH", tuning.sift_width},
                       {"FOLLOW_JUMPS", tuning.follow_jumps},
                       {"MAX_BARS", MaxBars(tuning.jump_steps)},
                       {"POOLED_CLASSES", tuning.pooled_classes},
                       {"KEPT_CAPACITY", tuning.kept_capacity},
                       {"INLINE_PTX", device.nvidia_capability > 0 ? 1 : 0},
                       {"STORE_ALWAYS", device.is_gpu ? 0 : 1}});
  return spec;
}

std::unique_ptr<Pipeline> MakeBoundedPipeline(opencl::Device& device, opencl::Queue& queue,
                                              const Tuning& tuning, Engine engine) {
  return std::make_unique<BoundedPipeline>(device, queue, tuning, engine);
}

}  // namespace hailstone::collatz
