#include "worker/collatz/walker.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/collatz/delay.h"
#include "worker/collatz/batch_checks.h"
#include "worker/collatz/collector.h"
#include "worker/opencl/wall_clock.h"

namespace hailstone::collatz {
namespace {

constexpr uint32_t kDelays = 8192;
constexpr uint32_t kStackDepth = 48;
constexpr uint32_t kSampleTurns = 128;
// A launch's turns: few while there are too few forks to go round, and otherwise some milliseconds.
constexpr uint32_t kTurnsToSpread = 128;
constexpr uint32_t kTurnsPerLaunch = 4096;
// A batch begins and ends with few forks, and that must be a small part of it.
constexpr double kBatchSeconds = 4;
// Most batches are shorter than expected, and a few far longer.
constexpr double kMostGrowthOfABatch = 8;
// A work-item of the slowest device takes about this many.
constexpr double kFirstForksPerItemSecond = 5e4;
// A launch seldom notes more, so these are read with its summary.
constexpr uint32_t kNotesAtHand = 512;
constexpr double kSecondsBetweenQuestions = 0.02;

uint32_t ItemsFor(const opencl::DeviceInfo& device, uint32_t group_size) {
  // A launch's forks are counted in 32 bits.
  constexpr uint32_t kMostItems = 1 << 19;
  const uint32_t items = std::min(device.compute_units * (device.is_gpu ? 1024 : 128), kMostItems);
  return std::max(items / group_size, 1U) * group_size;
}

constexpr int kValueBits = 111;

DeviceFork Pack(const Branch& fork) {
  return {Wide::Of(Uint128{fork.delay << 4 | fork.gap} << kValueBits | fork.value)};
}

Branch Unpack(DeviceFork fork) {
  const auto tag = static_cast<uint32_t>(fork.bits.value() >> kValueBits);
  return {fork.bits.value() % (Uint128{1} << kValueBits), tag >> 4, tag % 16};
}

uint32_t DigestOfFork(uint32_t key, DeviceFork fork) {
  const auto [low, high] = fork.bits;
  return Scramble(Scramble(Scramble(Scramble(key, low), low >> 32), high), high >> 32);
}

void ConfirmWalk(bool right, const char* what) {
  if (!right) throw opencl::WrongResult(std::string("the device's walk ") + what);
}

}  // namespace

// Some twigs, walked to their ends. The pool is the top of a stack whose bottom is on the host.
class Walker::Batch {
 public:
  Batch(Walker& walker, const WalkBlock& block, const WalkTasks& tasks, WalkFindings& findings)
      : walker_(walker), block_(block), tasks_(tasks), findings_(findings), key_(NextNonce()) {
    for (const Branch& twig : block.TwigsOf(tasks)) {
      on_host_.push_back(Pack(twig));
      owed_digest_ += DigestOfFork(key_, on_host_.back());
    }
  }

  bool done() const { return waiting_ == 0 && on_host_.empty(); }

  // Gives the number of spot checks that passed.
  uint32_t Launch() {
    opencl::Queue& queue = walker_.queue_;
    BalancePool();
    const uint32_t items = walker_.items_;
    const uint32_t nonce = NextNonce();
    const bool spreads = waiting_ < items;
    queue.Clear(walker_.summary_);
    queue.Launch(walker_.kernel_, {items, walker_.group_size_}, walker_.turns_,
                 walker_.offshoot_sizes_, walker_.descents_, block_.band.odd_step_delay(),
                 halvings_, walker_.pool_, waiting_, items,
                 spreads ? kTurnsToSpread : kTurnsPerLaunch, key_, nonce, walker_.poured_,
                 walker_.noted_, walker_.note_capacity_, walker_.summary_);
    queue.StartRead(walker_.noted_, walker_.host_notes_.span());
    queue.StartRead(walker_.summary_, walker_.host_summary_.span()).Wait();
    const WalkSummary& summary = walker_.host_summary_.span().front();
    const WalkTallies& tallies = summary.tallies;
    ConfirmWalk(tallies.items == items * nonce && summary.poured <= walker_.poured_.size() &&
                    tallies.seal == tallies.checksum * nonce + tallies.forks &&
                    (tallies.forks > 0 || summary.noted > 0),
                "did not run whole");
    const uint32_t samples = std::min({kWalkSamples, items, waiting_});
    waiting_ -= std::min<uint64_t>(waiting_, uint64_t{items} + summary.taken);
    queue.Copy(walker_.poured_, summary.poured, walker_.pool_, waiting_);
    WatchCopy(summary.poured);
    waiting_ += summary.poured;
    owed_digest_ += tallies.poured_digest - tallies.taken_digest;
    ConfirmWalk(!done() || owed_digest_ == 0, "lost forks between its launches");

    findings_.sum.count += tallies.forks;
    findings_.sum.checksum += tallies.checksum;
    walker_.forks_walked_ += tallies.forks;
    TakeNotes(summary);
    for (const WalkSample& sample : std::span(summary.samples).first(samples)) {
      ConfirmWalk(sample.nonce == nonce && Repeats(sample, spreads), "differs from the host's");
    }
    Halve();
    return samples;
  }

 private:
  // Odd, so never 0.
  uint32_t NextNonce() { return walker_.nonce_ += 0x3c6ef372; }

  // The digests tell only at the end, which a pool that never changes would not come to. So a fork
  // of each copy is read from both sides, and compared after the next launch.
  void WatchCopy(uint32_t poured) {
    const std::span<DeviceFork> sides = walker_.host_copied_.span();
    ConfirmWalk(!watches_copy_ || sides[0].bits.value() == sides[1].bits.value(),
                "lost forks between its launches");
    watches_copy_ = poured > 0;
    if (!watches_copy_) return;
    walker_.queue_.StartRead(walker_.poured_, sides.first(1));
    walker_.queue_.StartRead(walker_.pool_, sides.last(1), waiting_);
  }

  // Leaves room in the pool for all that a launch can pour.
  void BalancePool() {
    const size_t room = walker_.pool_.size() - walker_.poured_.size();
    if (waiting_ <= room && (waiting_ >= walker_.items_ || on_host_.empty())) return;
    std::ranges::copy(walker_.queue_.Read(walker_.pool_, waiting_), std::back_inserter(on_host_));
    waiting_ = static_cast<uint32_t>(std::min(on_host_.size(), room / 2));
    walker_.queue_.Write(walker_.pool_, std::span(on_host_).last(waiting_));
    on_host_.resize(on_host_.size() - waiting_);
  }

  bool IsNoted(const Branch& fork) const {
    return SizeOf(fork.value) < block_.sought.Nearby(fork.delay) ||
           block_.plan.offshoots.Holds(fork) || IsSampled(fork.value, fork.delay, halvings_);
  }

  void TakeNotes(const WalkSummary& summary) {
    uint32_t digest = 0;
    const Found found = [&](const Stair& start) {
      ConfirmPath(HasItsDelay(start), start.n);
      findings_.long_runners.push_back(start.n);
    };
    const uint32_t count = std::min(summary.noted, walker_.note_capacity_);
    const std::span<const DeviceFork> at_hand = walker_.host_notes_.span();
    for (const DeviceFork& noted : count <= at_hand.size()
                                       ? std::vector(at_hand.begin(), at_hand.begin() + count)
                                       : walker_.queue_.Read(walker_.noted_, count)) {
      digest += DigestOfFork(key_, noted);
      const Branch fork = Unpack(noted);
      ConfirmPath(fork.value % 3 == 2, fork.value);
      if (block_.plan.offshoots.Holds(fork)) {
        ConfirmPath(HasItsDelay({fork.value, fork.delay}), fork.value);
        findings_.offshoots.push_back(fork.value);
      } else {
        block_.sought.NoteAround(fork, found);
        sampled_.push_back(fork);
      }
    }
    ConfirmWalk(digest == summary.tallies.noted_digest, "lost some of what it found");
  }

  void Halve() {
    halvings_ = tasks_.Halvings(findings_.sum.count);
    std::erase_if(sampled_, [&](const Branch& fork) {
      return !IsSampled(fork.value, fork.delay, halvings_);
    });
    if (!done()) return;
    for (const Branch& fork : sampled_) {
      ConfirmPath(HasItsDelay({fork.value, fork.delay}), fork.value);
      findings_.witnesses.push_back(fork.value);
    }
  }

  bool HasItsDelay(const Stair& start) const {
    const std::optional<Delays> delays = DelaysOf(start.n, kDefaultStepBudget);
    return delays && delays->In(block_.plan.census.steps) == start.delay;
  }

  // An offshoot that it came to may have been noted or poured, so their digests are added.
  bool Repeats(const WalkSample& sample, bool spreads) const {
    const WalkTallies& tallies = sample.tallies;
    std::vector<Branch> forks = {Unpack(sample.fork)};
    if (tallies.forks > kSampleTurns || forks[0].value % 3 != 2 || forks[0].gap >= kFlyerSteps) {
      return false;
    }
    uint32_t turns = 0;
    uint32_t digest = 0;
    const auto takes = [&](const Branch& fork) {
      const bool taken = turns < tallies.forks && !block_.plan.offshoots.Holds(fork);
      turns += taken ? 1 : 0;
      if (!taken || IsNoted(fork)) digest += DigestOfFork(key_, Pack(fork));
      return taken;
    };
    const ForkSum sum = WalkSome(
        block_.band, block_.sought, forks, takes, [](const Stair&) {}, spreads);
    return sum == ForkSum{tallies.forks, tallies.checksum} &&
           digest == tallies.poured_digest + tallies.noted_digest &&
           DigestOfFork(key_, sample.fork) == tallies.taken_digest;
  }

  Walker& walker_;
  const WalkBlock& block_;
  const WalkTasks tasks_;
  WalkFindings& findings_;
  const uint32_t key_;
  std::vector<DeviceFork> on_host_;
  uint32_t halvings_ = tasks_.Halvings(0);  // For the forks so far.
  std::vector<Branch> sampled_;
  uint32_t waiting_ = 0;  // In the pool.
  bool watches_copy_ = false;
  uint32_t owed_digest_ = 0;  // Of the forks that have been put on the stack, and not taken.
};

opencl::ProgramSpec WalkProgram(const Tuning& tuning) {
  return {.files = {"collatz/wide.cl", "collatz/digest.cl", "collatz/walk.cl"},
          .defines = {{"GROUP_SIZE", tuning.group_size},
                      {"STACK_DEPTH", kStackDepth},
                      {"SAMPLES", kWalkSamples},
                      {"SAMPLE_TURNS", kSampleTurns},
                      {"GAPS", Band::kGaps},
                      {"TOO_WIDE", std::ilogb(kSizePastDevices)}}};
}

Walker::Walker(opencl::Device& device, const Tuning& tuning, Buffers buffers)
    : group_size_(tuning.group_size),
      items_(buffers == Buffers::kCramped ? group_size_ : ItemsFor(device.info(), group_size_)),
      note_capacity_(buffers == Buffers::kCramped ? 16 : 1 << 16),
      kernel_(device.Build(WalkProgram(tuning)).MakeKernel("Walk")),
      turns_(device.Allocate<WalkTurn>(kDelays)),
      offshoot_sizes_(device.Allocate<float>(kDelays)),
      descents_(device.Allocate<uint16_t>(size_t{Band::kModulus / 3} * Band::kGaps)),
      pool_(device.Allocate<DeviceFork>(size_t{items_} *
                                        (kStackDepth + (buffers == Buffers::kCramped ? 4 : 96)))),
      poured_(device.Allocate<DeviceFork>(size_t{items_} * kStackDepth)),
      noted_(device.Allocate<DeviceFork>(note_capacity_)),
      summary_(device.Allocate<WalkSummary>(1)),
      host_summary_(device.AllocatePinned<WalkSummary>(1)),
      host_notes_(device.AllocatePinned<DeviceFork>(std::min(kNotesAtHand, note_capacity_))),
      host_copied_(device.AllocatePinned<DeviceFork>(2)),
      queue_(device.MakeQueue()),
      forks_per_batch_(kBatchSeconds * kFirstForksPerItemSecond * items_) {}

void Walker::WriteTables(const WalkBlock& block) {
  std::vector<WalkTurn> turns(kDelays);
  std::vector<float> offshoot_sizes(kDelays);
  for (uint32_t delay = 0; delay < kDelays; ++delay) {
    const Band::Level* level = block.band.At(delay);
    const Band::Level* odd = level + block.band.odd_step_delay();
    offshoot_sizes[delay] = block.plan.offshoots.At(delay);
    turns[delay] = {{level[1].edge, level[2].edge, level[2].horizon,
                     std::max(block.sought.Nearby(delay), offshoot_sizes[delay])},
                    {odd[0].edge, odd[1].edge, odd[0].horizon, odd[1].horizon}};
  }
  WriteChecked(queue_, turns_, turns);
  WriteChecked(queue_, offshoot_sizes_, offshoot_sizes);
  WriteChecked(queue_, descents_, block.band.descents());
}

void Walker::Run(const WalkBlock& block, const WalkTasks& tasks, RunControl& control) {
  opencl::Stopwatch working;
  opencl::Stopwatch since_question;
  WriteTables(block);
  for (uint64_t task = tasks.first; task < tasks.end;) {
    // The batches that are left are made equal.
    const auto left = static_cast<double>(tasks.end - task);
    const double batches = std::round(left * block.plan.task_forks / forks_per_batch_);
    const uint64_t end = task + static_cast<uint64_t>(std::ceil(left / std::max(batches, 1.0)));
    WalkFindings findings = task == 0 ? block.trunk : WalkFindings();
    for (Batch batch(*this, block, {task, end, tasks.least_halvings}, findings); !batch.done();) {
      if (since_question.Seconds() >= kSecondsBetweenQuestions) {
        if (!control.KeepGoing()) return;
        since_question.Lap();
      }
      control.NoteSpotChecks(batch.Launch());
    }
    std::vector<v1::Progress> pieces = ProgressOf(findings, task, end);
    const double seconds = working.Lap();
    pieces.back().mutable_timings()->set_working_seconds(seconds);
    pieces.back().mutable_timings()->set_test_seconds(seconds);
    for (v1::Progress& piece : pieces) control.Publish(std::move(piece));

    // A short batch says little of the device's speed.
    const double fitting = static_cast<double>(end - task) * block.plan.task_forks *
                           std::min(kBatchSeconds / seconds, kMostGrowthOfABatch);
    if (fitting > forks_per_batch_ || seconds > kBatchSeconds) {
      forks_per_batch_ = std::max(fitting, 1.0);
    }
    task = end;
  }
}

// Its values need every limb.
void Walker::SelfTest() {
  const Uint128 base = (Uint128{1} << 94) + Uint128{0x9e3779b97f4a7c15} / 3 * 3 + 1;
  const uint32_t delay = DelaysOf(base, kDefaultStepBudget)->standard;
  const Census census{
      Steps::kStandard,
      {{{20 * kTicksPerBit, 8}, {90 * kTicksPerBit, delay - 1}, {96 * kTicksPerBit, delay + 60}}},
      /*ceiling_height=*/6,
      Uint128{1} << 95};
  const WalkBlock block =
      WalkBlock::Of({census, {{base, delay}}, Sought(Band(census)).bounds()}).value();
  const WalkTasks tasks{0, block.TaskCount(), /*least_halvings=*/4};
  const WalkFindings expected = block.WalkOnHost(tasks);

  Collector collector;
  const uint64_t walked = forks_walked_;
  Run(block, tasks, collector);
  forks_walked_ = walked;
  const v1::Progress& found = collector.total();
  const auto is_listed = [&](Uint128 n) {
    return std::ranges::count(found.collatz().witnesses(), ToDecimal(n)) == 1;
  };
  ConfirmWalk(found.count() > 0 && found.count() == expected.sum.count &&
                  found.checksum() >> 32 == expected.sum.checksum &&
                  std::ranges::all_of(expected.witnesses, is_listed) &&
                  std::cmp_equal(found.collatz().long_runners_size(), expected.long_runners.size()),
              "gave a wrong answer from a known start");
}

}  // namespace hailstone::collatz
