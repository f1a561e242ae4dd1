#include "worker/collatz/searcher.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <numeric>
#include <utility>

#include "worker/collatz/batch_cursor.h"
#include "worker/collatz/harvest.h"

namespace hailstone::collatz {
namespace {

constexpr size_t kFindingCapacity = 8192;
constexpr double kPublishSeconds = 0.25;
// Batches aim to fill their buffers this far, and grow at most this much at a time.
constexpr double kTargetFill = 0.8;
constexpr double kMostGrowth = 8;

double DeviceSeconds(const std::vector<opencl::Event>& events) {
  double seconds = 0;
  for (const opencl::Event& event : events) seconds += event.Seconds();
  return seconds;
}

// The share of the fullest buffer that a batch asked for. Above 1, its answers are incomplete.
double FillOf(const Tally& tally, const Workload& workload) {
  return std::max(
      {static_cast<double>(std::ranges::max(tally.residues)) / workload.residue_capacity,
       static_cast<double>(tally.survivors) / workload.survivor_capacity,
       static_cast<double>(tally.findings) / kFindingCapacity});
}

}  // namespace

class LapTimer {
 public:
  double Seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  double Lap() {
    const double seconds = Seconds();
    start_ = Clock::now();
    return seconds;
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

class Searcher::TaskRun {
 public:
  TaskRun(Searcher& searcher, Stages& stages, const Workload& workload, const BatchCursor& cursor,
          Harvest& harvest, v1::StageTimings timings)
      : searcher_(searcher),
        stages_(stages),
        workload_(workload),
        harvest_(harvest),
        timings_(std::move(timings)),
        issued_(cursor),
        collected_(cursor) {}

  void Run(RunControl& control) {
    while (!collected_.done() && control.KeepGoing()) {
      const size_t depth = control.Rests() ? 1 : searcher_.slots_.size();
      while (flights_.size() < depth && !issued_.done()) Issue();
      Collect();
    }
    while (!flights_.empty()) Collect();
    PublishFinishedTasks();
  }

 private:
  struct Flight {
    Slot* slot;
    double work;
    BatchCursor end;
    Launches launches;
    opencl::Event read;
  };

  void Issue() {
    opencl::Queue& queue = searcher_.queue_;
    Slot& slot = searcher_.slots_[issue_count_++ % searcher_.slots_.size()];
    const Batch batch = issued_.Take(stages_.work_per_batch / workload_.work_per_item);
    queue.Fill(slot.output.tally, Tally{});
    Launches launches = stages_.pipeline->Enqueue(batch, slot.output);
    queue.StartRead(slot.output.tally, slot.tally.span());
    flights_.push_back({.slot = &slot,
                        .work = issued_.SizeOf(batch) * workload_.work_per_item,
                        .end = issued_,
                        .launches = std::move(launches),
                        .read = queue.StartRead(slot.output.findings, slot.findings.span())});
  }

  void Collect() {
    const Flight flight = std::move(flights_.front());
    flights_.pop_front();
    flight.read.Wait();
    const Tally& tally = flight.slot->tally.span().front();
    const double sieve_seconds = DeviceSeconds(flight.launches.sieve);
    const double test_seconds = DeviceSeconds(flight.launches.test);
    timings_.set_sieve_seconds(timings_.sieve_seconds() + sieve_seconds);
    timings_.set_test_seconds(timings_.test_seconds() + test_seconds);
    const double fill = FillOf(tally, workload_);
    Resize(flight.work, sieve_seconds + test_seconds, fill);
    if (fill > 1) {
      // The work is issued again in smaller batches. The queue is in order, so they can follow
      // the batch that is still running.
      flights_.clear();
      issued_ = collected_;
      return;
    }

    if (!flight.end.between_tasks()) PublishFinishedTasks();
    const LapTimer host;
    harvest_.Add(tally, flight.slot->findings.span().first(tally.findings));
    timings_.set_host_seconds(timings_.host_seconds() + host.Seconds());
    // Each part of an item's range sieves the item again.
    if (flight.end.between_items()) {
      searcher_.residues_kept_ += std::reduce(tally.residues.begin(), tally.residues.end(), 0ULL);
    }
    collected_ = flight.end;
    if (working_.Seconds() >= kPublishSeconds) PublishFinishedTasks();
  }

  // A batch that was quick because it was cut short says nothing against a larger one.
  void Resize(double work, double seconds, double fill) {
    const double load = std::max(seconds * 1000 / searcher_.tuning_.batch_ms, fill / kTargetFill);
    const double fitting = work / std::max(load, 1 / kMostGrowth);
    double& size = stages_.work_per_batch;
    size = load > 1 ? std::min(size, fitting) : std::max(size, fitting);
  }

  void PublishFinishedTasks() {
    if (!collected_.between_tasks() || collected_.task() == harvest_.next_task()) return;
    timings_.set_working_seconds(working_.Lap());
    harvest_.Publish(collected_.task(), std::exchange(timings_, {}));
  }

  Searcher& searcher_;
  Stages& stages_;
  const Workload workload_;
  Harvest& harvest_;
  v1::StageTimings timings_;
  LapTimer working_;
  BatchCursor issued_;
  BatchCursor collected_;
  std::deque<Flight> flights_;
  size_t issue_count_ = 0;
};

Searcher::Searcher(opencl::Device& device, const Tuning& tuning)
    : tuning_(tuning),
      queue_(device.MakeQueue()),
      bounded_{MakeBoundedPipeline(device, queue_, tuning)},
      exhaustive_{MakeExhaustivePipeline(device, queue_, tuning)} {
  for (Slot& slot : slots_) {
    slot = {.output = {device.Allocate<Tally>(1), device.Allocate<Finding>(kFindingCapacity)},
            .tally = device.AllocatePinned<Tally>(1),
            .findings = device.AllocatePinned<Finding>(kFindingCapacity)};
  }
}

void Searcher::Run(const Order& order, uint64_t first_task, uint64_t end_task,
                   RunControl& control) {
  Stages& stages = order.plan.engine == Engine::kBounded ? bounded_ : exhaustive_;
  residues_kept_ = 0;
  v1::StageTimings timings;
  LapTimer timer;
  stages.pipeline->Build(order.plan);
  timings.set_build_seconds(timer.Lap());
  const Workload workload = stages.pipeline->Load(order);
  timings.set_lookup_seconds(timer.Lap());

  Harvest harvest(order, first_task, control);
  if (workload.items_per_task == 0) {
    harvest.Publish(end_task, timings);
    return;
  }
  const BatchCursor cursor(order.plan, workload, first_task, end_task);
  TaskRun(*this, stages, workload, cursor, harvest, timings).Run(control);
}

}  // namespace hailstone::collatz
