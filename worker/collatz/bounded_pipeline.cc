// Drives kernels/collatz/bounded/. An item is a live prefix with a value for the rest of B.
#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "worker/collatz/batch_checks.h"
#include "worker/collatz/bounded_checks.h"
#include "worker/collatz/jump_table.h"
#include "worker/collatz/pipeline.h"

namespace hailstone::collatz {
namespace {

constexpr uint32_t kBoundedWindow = 4096;
constexpr uint32_t kMostPrefixBits = 20;
// Of each look-ahead vector, this many words in a row are compared with the host's.
constexpr uint32_t kCheckedWords = 32;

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
};

// A path rises by a factor f with probability 1/f. Those that outgrow the narrow arithmetic are
// taken one step at a time, which a margin of 20 bits makes rare enough.
bool IsNarrow(const Plan& plan, const Tuning& tuning) {
  return plan.hi <= Uint128{1} << (64 + tuning.jump_steps - 20);
}

// Enough for the last turn of the test to run past the rules' end.
uint32_t MaxBars(const Tuning& tuning) { return kMaxRuleSteps / tuning.jump_steps + 16; }

// Where a sampled progression notes its starts: at the end of a turn, past all that the earlier
// passes rule on, and late enough for a value's highest bits to have told.
uint32_t SampledJumps(const Tuning& tuning) {
  const uint32_t jumps =
      std::max({tuning.first_sift, tuning.second_sift, 128 / tuning.jump_steps + 1});
  return (jumps + tuning.follow_jumps - 1) / tuning.follow_jumps * tuning.follow_jumps;
}

// All that the prefixes and the look-ahead depend on.
struct TableKey {
  uint32_t k = 0;
  uint32_t prefix_bits = 0;
  uint32_t look_ahead = 0;
  std::vector<uint32_t> need;

  bool operator==(const TableKey&) const = default;
};

class BoundedPipeline : public Pipeline {
 public:
  BoundedPipeline(opencl::Device& device, opencl::Queue& queue, const Tuning& tuning)
      : device_(device), queue_(queue), tuning_(tuning) {}

  void Build(const Plan& /*plan*/) override {
    if (finish_.get() != nullptr) return;
    const opencl::Program program = device_.Build(BoundedProgram(tuning_, device_.info()));
    list_prefixes_ = program.MakeKernel("ListPrefixes");
    sieve_ = program.MakeKernel("Sieve");
    list_look_ahead_ = program.MakeKernel("ListLookAhead");
    test_ = program.MakeKernel("Test");
    finish_ = program.MakeKernel("Finish");
  }

  BatchLimits Load(const Order& order) override {
    if (last_jumps_.size() == 0) Allocate();
    order_ = &order;
    course_.bars = BarsOf(order, tuning_.jump_steps, MaxBars(tuning_));
    WriteChecked(queue_, bars_, course_.bars);
    WriteChecked(queue_, need_, order.need);
    if (TableKey key = KeyOf(order); key != key_) MakeTables(std::move(key));

    const Plan& plan = order.plan;
    const uint32_t k = plan.geometry.k;
    const uint32_t jumps = (std::max(order.last_step(), k) - k) / tuning_.jump_steps;
    reach_ = {.look_ahead = key_.look_ahead,
              .jumps = jumps,
              .sampled = std::min(jumps, SampledJumps(tuning_)),
              .narrow = IsNarrow(plan, tuning_)};
    const double prefix_share = std::ldexp(prefix_count_, -static_cast<int>(key_.prefix_bits));
    const auto alive_per_item = [&](uint32_t steps) {
      return order.rules.AliveShare(std::min(steps, order.last_step())) /
             std::max(prefix_share, 1e-9);
    };
    progressions_per_item_ = 9 * alive_per_item(k);
    // Offsets of residues have 32 bits, and a batch may start late in its first round.
    const uint64_t rounds = (uint64_t{1} << (32 - key_.prefix_bits)) - 1;
    limits_.items_per_task = uint64_t{prefix_count_}
                             << (plan.geometry.task_size - key_.prefix_bits);
    limits_.max_items = std::min(MostItems(plan, kBoundedWindow), rounds * prefix_count_);
    limits_.work_per_item =
        static_cast<double>(CountOfA(plan.lo, plan.hi, k)) *
            (alive_per_item(k + key_.look_ahead) + 200 * alive_per_item(order.last_step())) +
        10 * progressions_per_item_ + 2;
    return limits_;
  }

  Launches Enqueue(const Batch& batch, const Output& output) override {
    const Plan& plan = order_->plan;
    const uint32_t last_step = order_->last_step();
    const BatchArguments arguments = ArgumentsFor(batch);
    const PrefixRun run{.bits = key_.prefix_bits,
                        .count = prefix_count_,
                        .first = static_cast<uint32_t>(batch.first_item % prefix_count_),
                        .items = static_cast<uint32_t>(batch.items)};
    // The kernels loop over whatever these two guesses leave out.
    const auto progressions = static_cast<size_t>(1 + 1.02 * progressions_per_item_ * run.items *
                                                          static_cast<double>(arguments.windows));
    const size_t finishers = size_t{device_.info().compute_units} * 256;
    Launches launches;
    launches.sieve = {queue_.Launch(sieve_, Items(run.items), arguments, run, prefixes_, need_,
                                    last_step, least_odd_steps_, output.summary, residues_)};
    launches.test = {queue_.Launch(test_, Items(progressions), arguments, residues_, jumps_, bars_,
                                   vectors_, reach_, output.summary, survivors_),
                     queue_.Launch(finish_, Items(finishers), arguments, survivors_, need_,
                                   last_step, plan.lists_witnesses ? Finding::kWitness : 0U,
                                   output.summary, output.findings)};
    return launches;
  }

  uint32_t Check(const Batch& batch, const BatchSummary& summary,
                 std::span<const Finding> findings) const override {
    const BoundedChecks checks{
        .order = *order_,
        .course = course_,
        .prefixes = host_prefixes_,
        .prefix_bits = key_.prefix_bits,
        .least_odd_steps = least_odd_steps_,
        .sampled_steps = key_.k + SampledJumps(tuning_) * tuning_.jump_steps};
    return checks.Check({batch, ArgumentsFor(batch), kBoundedWindow}, summary, findings);
  }

 private:
  BatchArguments ArgumentsFor(const Batch& batch) const {
    const Plan& plan = order_->plan;
    BatchArguments arguments = ArgumentsOf(plan, batch, limits_, kBoundedWindow);
    arguments.first_b = (batch.task << plan.geometry.task_size) +
                        (batch.first_item / prefix_count_ << key_.prefix_bits);
    return arguments;
  }

  opencl::Range Items(size_t count) const { return {count, tuning_.group_size}; }
  static uint32_t VectorWords(uint32_t look_ahead) {
    return (1U << (look_ahead - 5)) + kBoundedWindow / 32 + 16;
  }

  // Each of the large buffers gets at most a share of the memory, and batches shrink to fit them.
  void Allocate() {
    const uint64_t share = std::min(device_.memory_left() / 8, device_.info().max_buffer_bytes);
    const uint64_t units = std::max(device_.info().compute_units, 4U);
    const auto most = [share](uint64_t bytes_each, uint64_t wanted) {
      return static_cast<uint32_t>(std::clamp<uint64_t>(share / bytes_each, 256, wanted));
    };
    limits_.residue_capacity = most(sizeof(uint32_t) * kClasses, units << 15);
    limits_.survivor_capacity = most(4 * sizeof(Wide), units << 12);
    most_prefix_bits_ = std::bit_width(most(sizeof(Prefix), 1U << kMostPrefixBits)) - 1;
    most_look_ahead_ = std::bit_width(most(kClasses / 8, 1U << tuning_.look_ahead)) - 1;
    residues_ = device_.Allocate<uint32_t>(size_t{kClasses} * limits_.residue_capacity);
    survivors_ = device_.Allocate<Wide>(limits_.survivor_capacity);
    prefixes_ = device_.Allocate<Prefix>(size_t{1} << most_prefix_bits_);
    vectors_ = device_.Allocate<uint32_t>(size_t{kClasses} * VectorWords(most_look_ahead_));
    slices_ = device_.AllocatePinned<uint32_t>(size_t{kClasses} * kCheckedWords);
    counter_ = device_.Allocate<uint32_t>(1);
    need_ = device_.Allocate<uint32_t>(kMaxRuleSteps + 1);
    bars_ = device_.Allocate<int32_t>(MaxBars(tuning_));
    jumps_ = device_.Allocate<uint32_t>(size_t{1} << tuning_.jump_steps);
    last_jumps_ = device_.Allocate<uint32_t>(jumps_.size());
    course_.jumps = JumpTable(tuning_.jump_steps);
    WriteChecked(queue_, jumps_, course_.jumps);
  }

  TableKey KeyOf(const Order& order) const {
    const Plan& plan = order.plan;
    // One more step saves 4% of the test and doubles the table; this is where the two meet.
    const double worthwhile = std::log2(static_cast<double>(plan.hi - plan.lo)) - 16;
    TableKey key{
        .k = plan.geometry.k,
        .prefix_bits = std::min(plan.geometry.task_size, most_prefix_bits_),
        .look_ahead = static_cast<uint32_t>(std::clamp<double>(worthwhile, 8, most_look_ahead_)),
        .need = order.need};
    key.need.resize(std::min<size_t>(key.need.size(), key.k + key.look_ahead + 1));
    return key;
  }

  void MakeTables(TableKey key) {
    key_ = {};
    const uint32_t last_step = order_->last_step();
    least_odd_steps_ =
        *std::max_element(key.need.begin(), key.need.begin() + std::min(key.k, last_step) + 1);
    MakeLookAhead(key);
    MakePrefixes(key.prefix_bits);
    key_ = std::move(key);
  }

  // Both kernels count from a nonce, so that no earlier count can pass for theirs.
  uint32_t StartCounter() {
    const uint32_t nonce = random_();
    queue_.Fill(counter_, nonce);
    return nonce;
  }

  void MakeLookAhead(const TableKey& key) {
    // It ends with a shorter jump.
    const uint32_t rest = key.look_ahead % tuning_.jump_steps;
    const LookAhead host{.bits = key.look_ahead,
                         .course = course_,
                         .last_jumps = JumpTable(rest),
                         .last_bar = BarOf(*order_, key.k + key.look_ahead - rest, rest)};
    WriteChecked(queue_, last_jumps_, host.last_jumps);
    const uint32_t words = VectorWords(key.look_ahead);
    const uint32_t nonce = StartCounter();
    for (uint32_t class_index = 0; class_index < kClasses; ++class_index) {
      queue_.Launch(list_look_ahead_, Items(words), key.look_ahead, class_index,
                    least_odd_steps_ + class_index, jumps_, bars_, last_jumps_, host.last_bar,
                    counter_, vectors_);
    }
    bool right = queue_.Read(counter_).front() - nonce == kClasses * words;
    const uint32_t first = random_() % (words - kCheckedWords + 1);
    const std::span<uint32_t> slices = slices_.span();
    std::ranges::fill(slices, 0);
    for (uint32_t class_index = 0; class_index < kClasses; ++class_index) {
      queue_.StartRead(vectors_, slices.subspan(size_t{class_index} * kCheckedWords, kCheckedWords),
                       class_index * words + first);
    }
    queue_.Finish();
    for (uint32_t class_index = 0; class_index < kClasses; ++class_index) {
      const bool open = class_index == kClasses - 1;
      for (uint32_t i = 0; i < kCheckedWords; ++i) {
        right &= slices[class_index * kCheckedWords + i] ==
                 (open ? ~0U : host.Word(least_odd_steps_ + class_index, first + i));
      }
    }
    if (!right) throw opencl::WrongResult("the device made a wrong look-ahead table");
  }

  void MakePrefixes(uint32_t bits) {
    const uint32_t nonce = StartCounter();
    queue_.Launch(list_prefixes_, Items(size_t{1} << bits), bits, need_, order_->last_step(), nonce,
                  counter_, prefixes_);
    prefix_count_ = queue_.Read(counter_).front() - nonce;
    CheckPrefixCount(*order_, bits, prefix_count_);
    host_prefixes_ = queue_.Read(prefixes_, prefix_count_);
    CheckPrefixes(*order_, bits, host_prefixes_);
  }

  opencl::Device& device_;
  opencl::Queue& queue_;
  const Tuning tuning_;
  opencl::Kernel list_prefixes_, sieve_, list_look_ahead_, test_, finish_;

  opencl::Buffer<uint32_t> jumps_, last_jumps_, need_, counter_, vectors_, residues_;
  opencl::Buffer<int32_t> bars_;
  opencl::Buffer<Prefix> prefixes_;
  opencl::Buffer<Wide> survivors_;
  opencl::Pinned<uint32_t> slices_;
  uint32_t most_prefix_bits_ = 0;
  uint32_t most_look_ahead_ = 0;
  JumpCourse course_;
  std::vector<Prefix> host_prefixes_;
  std::mt19937 random_{std::random_device{}()};

  const Order* order_ = nullptr;
  TableKey key_;
  BatchLimits limits_;
  uint32_t prefix_count_ = 0;
  uint32_t least_odd_steps_ = 0;  // Of a residue that is alive after k steps.
  Reach reach_{};
  double progressions_per_item_ = 0;
};

}  // namespace

opencl::ProgramSpec BoundedProgram(const Tuning& tuning, const opencl::DeviceInfo& device) {
  opencl::ProgramSpec spec = ProgramOf({"bounded/rules.cl", "bounded/sieve.cl", "bounded/lookup.cl",
                                        "bounded/jump.cl", "bounded/test.cl", "bounded/finish.cl"},
                                       tuning.group_size, kBoundedWindow);
  spec.defines.insert({{"JUMP_STEPS", tuning.jump_steps},
                       {"LEVEL_ODD", kLevelOdd},
                       {"KNOWN_JUMPS", tuning.look_ahead / tuning.jump_steps},
                       {"FIRST_SIFT", tuning.first_sift},
                       {"SECOND_SIFT", tuning.second_sift},
                       {"SIFT_WIDTH", tuning.sift_width},
                       {"FOLLOW_JUMPS", tuning.follow_jumps},
                       {"MAX_BARS", MaxBars(tuning)},
                       {"KEPT_CAPACITY", tuning.kept_capacity},
                       {"INLINE_PTX", device.nvidia_capability > 0 ? 1 : 0},
                       {"STORE_ALWAYS", device.is_gpu ? 0 : 1}});
  return spec;
}

std::unique_ptr<Pipeline> MakeBoundedPipeline(opencl::Device& device, opencl::Queue& queue,
                                              const Tuning& tuning) {
  return std::make_unique<BoundedPipeline>(device, queue, tuning);
}

}  // namespace hailstone::collatz
