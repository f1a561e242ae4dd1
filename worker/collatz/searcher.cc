#include "worker/collatz/searcher.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <deque>
#include <utility>

#include "worker/collatz/batch_checks.h"
#include "worker/collatz/batch_cursor.h"
#include "worker/collatz/progress_publisher.h"
#include "worker/opencl/wall_clock.h"

namespace hailstone::collatz {
namespace {

constexpr double kPublishSeconds = 0.25;
// Batches aim to fill their buffers this far, and grow at most this much at a time.
constexpr double kTargetFill = 0.8;
constexpr double kMostGrowth = 8;
// A run's batches share kMaxSamples out among them, but none asks for fewer than this.
constexpr uint32_t kLeastSamples = 16;

double DeviceSeconds(const std::vector<opencl::Event>& events) {
  double seconds = 0;
  for (const opencl::Event& event : events) seconds += event.Seconds();
  return seconds;
}

// The share of the fullest buffer that a batch asked for. Above 1, its answers are incomplete.
double FillOf(const BatchSummary& summary, const BatchLimits& limits) {
  return std::max(
      {static_cast<double>(std::ranges::max(summary.residues)) / limits.residue_capacity,
       static_cast<double>(summary.survivors) / limits.survivor_capacity,
       static_cast<double>(summary.findings) / kFindingCapacity});
}

}  // namespace

class Searcher::TaskRun {
 public:
  TaskRun(Searcher& searcher, Stages& stages, const Order& order, const BatchLimits& limits,
          const BatchCursor& cursor, ProgressPublisher& publisher, v1::StageTimings timings)
      : searcher_(searcher),
        stages_(stages),
        order_(order),
        limits_(limits),
        items_(cursor.ItemsLeft()),
        publisher_(publisher),
        timings_(std::move(timings)),
        issued_(cursor),
        collected_(cursor) {}

  void Run(RunControl& control) {
    while (!collected_.done() && control.KeepGoing()) {
      const size_t depth = control.Rests() ? 1 : searcher_.slots_.size();
      while (flights_.size() < depth && !issued_.done()) Issue();
      Collect(control);
    }
    while (!flights_.empty()) Collect(control);
    PublishFinishedTasks();
  }

 private:
  struct Flight {
    Slot* slot;
    Batch batch;
    double work;
    double work_ahead;  // Of the batch that was still queued when this one was.
    opencl::Stopwatch since_issue;
    BatchCursor end;
    Launches launches;
    opencl::Event read;
  };

  void Issue() {
    const opencl::Stopwatch since_issue;
    opencl::Queue& queue = searcher_.queue_;
    Slot& slot = searcher_.slots_[issue_count_++ % searcher_.slots_.size()];
    Batch batch = issued_.Take(stages_.work_per_batch / limits_.work_per_item);
    const double items = issued_.SizeOf(batch);
    const auto samples = static_cast<uint32_t>(kMaxSamples * items / items_);
    batch.sample_bits = std::bit_width(std::clamp(samples, kLeastSamples, kMaxSamples) - 1);
    // Odd, so never 0, and it takes 2^31 batches to come round.
    batch.nonce = searcher_.nonce_ += 0x3c6ef372;
    queue.Clear(slot.output.summary);
    Launches launches = stages_.pipeline->Enqueue(batch, slot.output);
    queue.StartRead(slot.output.summary, slot.summary.span());
    flights_.push_back({.slot = &slot,
                        .batch = batch,
                        .work = items * limits_.work_per_item,
                        .work_ahead = flights_.empty() ? 0 : flights_.back().work,
                        .since_issue = since_issue,
                        .end = issued_,
                        .launches = std::move(launches),
                        .read = queue.StartRead(slot.output.findings, slot.findings.span())});
  }

  void Collect(RunControl& control) {
    const Flight flight = std::move(flights_.front());
    flights_.pop_front();
    const double seconds = AwaitAndTime(flight);
    const BatchSummary& summary = flight.slot->summary.span().front();
    CheckSummaryIsPossible(order_.plan, flight.batch, summary);
    const double fill = FillOf(summary, limits_);
    Resize(flight.work, seconds, fill);
    if (fill > 1) {
      // The work is issued again in smaller batches. The queue is in order, so they can follow
      // the batch that is still running.
      flights_.clear();
      issued_ = collected_;
      return;
    }

    const std::span<const Finding> findings = flight.slot->findings.span().first(summary.findings);
    opencl::Stopwatch host;
    const uint32_t passed = stages_.pipeline->Check(flight.batch, summary, findings);
    const double check_seconds = host.Seconds();
    if (!flight.end.between_tasks()) PublishFinishedTasks();
    host.Lap();
    publisher_.Add(summary, findings);
    timings_.set_host_seconds(timings_.host_seconds() + check_seconds + host.Seconds());
    control.NoteSpotChecks(passed);
    // Each part of an item's range sieves the item again.
    if (flight.end.between_items()) searcher_.residues_kept_ += summary.residues_kept();
    collected_ = flight.end;
    if (working_.Seconds() >= kPublishSeconds) PublishFinishedTasks();
  }

  // The device's time for a batch: the driver's word if the wall clock bears it out, and otherwise
  // the batch's share of the time since it was queued, which all counts as the test's.
  double AwaitAndTime(const Flight& flight) {
    const opencl::Stopwatch waiting;
    flight.read.Wait();
    const double waited = waiting.Seconds();
    const double elapsed = flight.since_issue.Seconds();
    double sieve_seconds = DeviceSeconds(flight.launches.sieve);
    double test_seconds = DeviceSeconds(flight.launches.test);
    ++searcher_.batches_;
    if (opencl::IsTooShort(sieve_seconds + test_seconds, waited) ||
        opencl::IsTooLong(sieve_seconds + test_seconds, elapsed)) {
      ++searcher_.mistimed_batches_;
      sieve_seconds = 0;
      test_seconds = std::max(waited, elapsed * flight.work / (flight.work + flight.work_ahead));
    }
    timings_.set_sieve_seconds(timings_.sieve_seconds() + sieve_seconds);
    timings_.set_test_seconds(timings_.test_seconds() + test_seconds);
    return sieve_seconds + test_seconds;
  }

  // A batch that was quick because it was cut short says nothing against a larger one.
  void Resize(double work, double seconds, double fill) {
    const double load = std::max(seconds * 1000 / searcher_.tuning_.batch_ms, fill / kTargetFill);
    const double fitting = work / std::max(load, 1 / kMostGrowth);
    double& size = stages_.work_per_batch;
    size = load > 1 ? std::min(size, fitting) : std::max(size, fitting);
  }

  void PublishFinishedTasks() {
    if (!collected_.between_tasks() || collected_.task() == publisher_.next_task()) return;
    timings_.set_working_seconds(working_.Lap());
    publisher_.Publish(collected_.task(), std::exchange(timings_, {}));
  }

  Searcher& searcher_;
  Stages& stages_;
  const Order& order_;
  const BatchLimits limits_;
  const double items_;  // Of the whole run.
  ProgressPublisher& publisher_;
  v1::StageTimings timings_;
  opencl::Stopwatch working_;
  BatchCursor issued_;
  BatchCursor collected_;
  std::deque<Flight> flights_;
  size_t issue_count_ = 0;
};

Searcher::Searcher(opencl::Device& device, const Tuning& tuning)
    : device_(device), tuning_(tuning), queue_(device.MakeQueue()) {
  for (Slot& slot : slots_) {
    slot = {
        .output = {device.Allocate<BatchSummary>(1), device.Allocate<Finding>(kFindingCapacity)},
        .summary = device.AllocatePinned<BatchSummary>(1),
        .findings = device.AllocatePinned<Finding>(kFindingCapacity)};
  }
}

Searcher::Stages& Searcher::StagesOf(Engine engine) {
  Stages& stages = stages_[engine];
  if (stages.pipeline != nullptr) return stages;
  stages.pipeline = engine == Engine::kExhaustive
                        ? MakeExhaustivePipeline(device_, queue_, tuning_)
                        : MakeBoundedPipeline(device_, queue_, tuning_, engine);
  return stages;
}

void Searcher::Run(const Order& order, uint64_t first_task, uint64_t end_task,
                   RunControl& control) {
  Stages& stages = StagesOf(order.plan.engine);
  residues_kept_ = batches_ = mistimed_batches_ = 0;
  v1::StageTimings timings;
  opencl::Stopwatch timer;
  stages.pipeline->Build(order.plan);
  timings.set_build_seconds(timer.Lap());
  const BatchLimits limits = stages.pipeline->Load(order);
  timings.set_lookup_seconds(timer.Lap());

  ProgressPublisher publisher(order, first_task, control);
  if (limits.items_per_task == 0) {
    publisher.Publish(end_task, timings);
    return;
  }
  const BatchCursor cursor(order.plan, limits, first_task, end_task);
  TaskRun(*this, stages, order, limits, cursor, publisher, timings).Run(control);
}

}  // namespace hailstone::collatz
