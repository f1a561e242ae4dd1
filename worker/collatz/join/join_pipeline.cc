// Drives kernels/collatz/join/, for every engine but the exhaustive one.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>

#include "worker/collatz/join/batch_layout.h"
#include "worker/collatz/join/join_checks.h"
#include "worker/collatz/join/join_device.h"
#include "worker/collatz/join/probes.h"
#include "worker/collatz/join/row_lists.h"

namespace hailstone::collatz {
namespace {

// The kernels may read this many columns past the last.
constexpr uint32_t kSpareColumns = 16;
// Running a survivor to its end costs about as much as this many jumps.
constexpr double kJumpsPerSurvivor = 1000;
// And looking up a head's run of tails, in both passes of the sieve.
constexpr double kJumpsPerRun = 40;
// Two are under way, and after an overflow two more may follow the one that is still running.
constexpr size_t kRememberedBatches = 4;

// A batch's buffers. They grow with the blocks, and batches shrink to fit them.
struct BatchBuffers {
  opencl::Buffer<JoinBatch> join;
  opencl::Buffer<uint32_t> buckets;
  opencl::Buffer<Wide> rows;
  opencl::Buffer<uint32_t> bits;
  opencl::Buffer<uint32_t> ranks;
  opencl::Buffer<uint32_t> columns;
  opencl::Buffer<Wide> sketches;
  opencl::Buffer<Wide> values;
  opencl::Buffer<Wide> survivors;

  uint32_t column_capacity() const {
    return std::min({columns.size(), sketches.size(), values.size()}) - kSpareColumns;
  }
};

// What the host remembers of a batch until its answer is checked.
struct IssuedBatch {
  uint32_t nonce = 0;
  JoinBatch* join = nullptr;
  double fill = 0;  // Of the buffers whose use the host knows. Above 1, nothing was launched.
  std::vector<PlantedProbe> probes;
};

class JoinPipeline : public Pipeline {
 public:
  JoinPipeline(opencl::Device& device, opencl::Queue& queue, const Tuning& tuning)
      : join_(device, queue, tuning), joins_(device.AllocatePinned<JoinBatch>(kRememberedBatches)) {
    for (size_t i = 0; i < kRememberedBatches; ++i) issued_[i].join = &joins_.span()[i];
  }
  // Transfers may still read `joins_`.
  ~JoinPipeline() override {
    opencl::Catching([this] { join_.queue.Finish(); }).IgnoreError();
  }

  void Build(const Plan& plan) override {
    auto built = kernels_.find(plan.engine);
    if (built == kernels_.end()) {
      const opencl::ProgramSpec spec = JoinProgram(plan.engine, join_.tuning, join_.device.info());
      built = kernels_.emplace(plan.engine, join_.device.Build(spec)).first;
    }
    join_.kernels = &built->second;
  }

  BatchLimits Load(const Order& order) override {
    const Geometry& geometry = order.plan.geometry;
    order_ = &order;
    const LiveResidues residues(order.tables, geometry.k, order.last_step());
    if (residues.TotalAfter(geometry.k) == 0) return {};
    join_.Load(order);
    planner_.emplace(order, residues, join_.tuning);
    probes_.emplace(order, *join_.course, join_.tuning.follow_jumps, seeds_());
    const double rows_per_item = planner_->RowsPerItem();
    Allocate(std::ldexp(rows_per_item, static_cast<int>(geometry.k)));
    if (geometry.IsSliced()) {
      lists_.Load(join_, order, residues, std::min(Budget(0.35), uint64_t{1} << 30));
    }
    const auto row_capacity = static_cast<uint32_t>(buffers_.rows.size());
    // A sieve counts residues in 32 bits.
    const double most_items =
        std::min(0.9 * row_capacity / rows_per_item, geometry.IsSliced() ? 0x1p54 : 0x1p30);
    const double starts_per_item = std::ldexp(static_cast<double>(order.plan.hi - order.plan.lo),
                                              -static_cast<int>(geometry.k));
    const double survivors_per_item = starts_per_item * order.rules->AliveShare(order.last_step());
    limits_ = {
        .items_per_task = uint64_t{1} << geometry.task_size,
        .max_items = static_cast<uint64_t>(most_items) + 1,
        .work_per_item = planner_->JumpsPerItem() + kJumpsPerSurvivor * survivors_per_item +
                         (geometry.IsSliced() ? 0 : 2),
        // Even the narrowest slice goes through all the heads.
        .least_work = geometry.IsSliced() ? kJumpsPerRun * static_cast<double>(lists_.runs) : 0,
        .sieved_capacity = row_capacity,
        .survivor_capacity = static_cast<uint32_t>(buffers_.survivors.size())};
    return limits_;
  }

  Launches Enqueue(const Batch& batch, const Output& output) override {
    BatchLayout layout = planner_->LayOut(batch);
    IssuedBatch& issued = issued_[issue_count_++ % issued_.size()];
    issued.nonce = batch.nonce;
    issued.fill = std::max(
        static_cast<double>(layout.words + 3) / static_cast<double>(buffers_.bits.size()),
        static_cast<double>(layout.buckets + 3) / static_cast<double>(buffers_.buckets.size()));
    if (issued.fill > 1) return {};
    issued.probes = probes_->Plant(batch, layout);
    layout.join.column_capacity = buffers_.column_capacity();
    *issued.join = layout.join;
    join_.queue.StartWrite(buffers_.join, {issued.join, 1});

    const BatchArguments arguments = ArgumentsOf(*order_, batch, limits_);
    Launches launches;
    SortRows(batch, arguments, layout, output, launches.sieve);
    MakeColumns(arguments, layout, output, launches.lookup);
    Test(arguments, layout, output, launches.test);
    return launches;
  }

  double FillOf(const Batch& batch, const BatchSummary& summary) const override {
    const IssuedBatch& issued = IssuedAs(batch);
    if (issued.fill > 1) return issued.fill;
    CheckStagesRan(batch, summary, 3);
    const Tallies& tallies = summary.tallies;
    CheckBatchArrived(batch.nonce, *issued.join, summary);
    return std::max({issued.fill,
                     static_cast<double>(tallies.rows_made.count) / limits_.sieved_capacity,
                     static_cast<double>(tallies.words.digest) / buffers_.column_capacity(),
                     static_cast<double>(summary.survivors) / limits_.survivor_capacity});
  }

  uint32_t Check(const Batch& batch, const BatchSummary& summary,
                 std::span<const Finding> findings) const override {
    const IssuedBatch& issued = IssuedAs(batch);
    const LaunchedBatch launch{batch, ArgumentsOf(*order_, batch, limits_)};
    // The residues' digest is the sum of their offsets.
    const Tally residues{static_cast<uint32_t>(batch.items),
                         static_cast<uint32_t>(batch.items * (batch.items - 1) / 2)};
    CheckJoinAccounts(summary, order_->plan.geometry.IsSliced() ? lists_.head_tally : residues);
    CheckAnswerArrived(batch.nonce, summary, findings);
    CheckColumnSamples(launch, *issued.join, *join_.course, summary);
    CheckSurvivorSamples(launch, *order_, summary, findings);
    return CheckProbes(issued.probes, summary);
  }

 private:
  // Bytes for one buffer, or for a few that are used together.
  uint64_t Budget(double share) const {
    const auto bytes =
        static_cast<uint64_t>(share * static_cast<double>(join_.device.memory_limit()));
    return std::min(bytes, join_.device.info().max_buffer_bytes);
  }

  // A device gets as much as it can fill in a batch's time, and a short block less.
  void Allocate(double block_rows) {
    const uint64_t units = std::max(join_.device.info().compute_units, 8U);
    const auto capacity = [](double wanted, uint64_t most, uint64_t fitting) {
      // In long strides, or each block of a search from 1 would make every buffer anew.
      uint64_t rounded = 1 << 16;
      while (static_cast<double>(rounded) < std::min(wanted, 0x1p40) + 1024) rounded *= 16;
      return std::max<uint64_t>(std::min({rounded, most, fitting}), 1024);
    };
    const Plan& plan = order_->plan;
    const auto numbers = static_cast<double>(plan.hi - plan.lo);
    const double row_length = std::ldexp(numbers / 9, -static_cast<int>(plan.geometry.k)) + 64;
    const double pairs = block_rows * row_length;
    const uint64_t rows = capacity(2 * block_rows, units << 17, Budget(0.08) / 18);
    const uint64_t columns = capacity(pairs / 64 + kRowClasses * row_length,
                                      std::min(units << 20, uint64_t{1} << 26), Budget(0.25) / 40);
    join_.Reserve(buffers_.join, 1);
    join_.Reserve(buffers_.rows, rows);
    join_.Reserve(buffers_.buckets, rows / 2);
    join_.Reserve(buffers_.bits, columns / 2);
    join_.Reserve(buffers_.ranks, columns / 2);
    join_.Reserve(buffers_.columns, columns + kSpareColumns);
    join_.Reserve(buffers_.sketches, columns + kSpareColumns);
    join_.Reserve(buffers_.values, columns + kSpareColumns);
    join_.Reserve(buffers_.survivors, capacity(pairs, units << 17, Budget(0.05) / 16));
  }

  const IssuedBatch& IssuedAs(const Batch& batch) const {
    return *std::ranges::find(issued_, batch.nonce, &IssuedBatch::nonce);
  }

  // Enough work-items to fill the device a few times. The kernels loop over the rest.
  opencl::Range AtMost(uint64_t items) const {
    const opencl::DeviceInfo& device = join_.device.info();
    return join_.Items(std::min(items, uint64_t{device.compute_units} << (device.is_gpu ? 13 : 9)));
  }

  void SortRows(const Batch& batch, const BatchArguments& arguments, const BatchLayout& layout,
                const Output& output, std::vector<opencl::Event>& launches) {
    const auto sieve = [&](SortPass pass) {
      const auto launch = [&](const opencl::Kernel& kernel, opencl::Range range, auto... rest) {
        launches.push_back(join_.queue.Launch(kernel, range, arguments, buffers_.join, pass,
                                              join_.rules, buffers_.buckets, buffers_.rows,
                                              output.summary, rest...));
      };
      if (order_->plan.geometry.IsSliced()) {
        const uint32_t heads = lists_.head_tally.count;
        return launch(join_.kernels->sieve_slice, AtMost(heads), lists_.heads, heads,
                      lists_.head_steps, lists_.parts, lists_.index, lists_.tails,
                      lists_.tail_count);
      }
      const uint32_t shared_bits = join_.device.info().is_gpu
                                       ? std::min<uint32_t>(std::bit_width(batch.items / 256), 16)
                                       : 0;
      const uint32_t items = ((batch.items - 1) | ((32U << shared_bits) - 1)) + 1;
      launch(join_.kernels->sieve_residues, AtMost(items / kShare), items, shared_bits);
    };
    join_.queue.Clear(buffers_.buckets, layout.buckets);
    sieve(SortPass::kCount);
    join_.Scan(buffers_.buckets, layout.buckets, launches);
    sieve(SortPass::kPlace);
  }

  void MakeColumns(const BatchArguments& arguments, const BatchLayout& layout, const Output& output,
                   std::vector<opencl::Event>& launches) {
    opencl::Queue& queue = join_.queue;
    const JoinKernels& kernels = *join_.kernels;
    const auto words = static_cast<uint32_t>(layout.words);
    launches.push_back(queue.Launch(kernels.mark_columns, AtMost(words / kShare + 1), arguments,
                                    buffers_.join, buffers_.buckets, join_.jumps, join_.hurdles,
                                    buffers_.bits, buffers_.ranks, words, output.summary));
    join_.Scan(buffers_.ranks, words, launches);
    launches.push_back(queue.Launch(kernels.list_columns, AtMost(words / kShare + 1), arguments,
                                    buffers_.join, buffers_.bits, buffers_.ranks, words,
                                    buffers_.columns, output.summary));
    launches.push_back(queue.Launch(kernels.make_columns, AtMost(words), arguments, buffers_.join,
                                    buffers_.columns, join_.jumps, join_.hurdles, join_.powers,
                                    buffers_.sketches, buffers_.values, output.summary));
  }

  void Test(const BatchArguments& arguments, const BatchLayout& layout, const Output& output,
            std::vector<opencl::Event>& launches) {
    const uint64_t groups = layout.join.classes.back().first_group;
    launches.push_back(join_.queue.Launch(
        join_.kernels->test, join_.Items(groups * join_.tuning.group_size), arguments,
        buffers_.join, buffers_.buckets, buffers_.rows, buffers_.bits, buffers_.ranks,
        buffers_.columns, buffers_.sketches, buffers_.values, join_.jumps, join_.hurdles,
        join_.powers, output.summary, buffers_.survivors));
    launches.push_back(join_.queue.Launch(join_.kernels->finish, AtMost(limits_.survivor_capacity),
                                          arguments, buffers_.join, buffers_.survivors, join_.jumps,
                                          join_.hurdles, join_.rules, output.summary,
                                          output.findings));
  }

  JoinDevice join_;
  std::map<Engine, JoinKernels> kernels_;
  RowLists lists_;
  BatchBuffers buffers_;
  opencl::Pinned<JoinBatch> joins_;
  std::array<IssuedBatch, kRememberedBatches> issued_;
  size_t issue_count_ = 0;
  std::mt19937_64 seeds_{std::random_device{}()};

  const Order* order_ = nullptr;
  std::optional<BatchPlanner> planner_;
  std::optional<ProbePlanter> probes_;
  BatchLimits limits_;
};

}  // namespace

std::unique_ptr<Pipeline> MakeJoinPipeline(opencl::Device& device, opencl::Queue& queue,
                                           const Tuning& tuning) {
  return std::make_unique<JoinPipeline>(device, queue, tuning);
}

}  // namespace hailstone::collatz
