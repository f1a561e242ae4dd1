// A part of the backward walk as a block of tasks, which every device does alike.
//
// The smaller a fork is for its delay, the more lies before it. From the block's branches, the host
// walks the smallest forks, the trunk. Each other fork that it meets is a twig, and each twig is a
// task. Now and then a twig leads back to a fork that is very small. That is an offshoot: it is
// reported, and walked in a later block, so no task is far longer than the rest.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "common/census/forks.h"
#include "common/collatz/sample.h"
#include "hailstone/v1/worker.pb.h"

namespace hailstone::collatz {

// A device holds a fork in 128 bits, so from these on a fork is left to the host.
inline constexpr uint32_t kDelayPastDevices = 8180;
inline constexpr float kSizePastDevices = 0x1p108F;

// A size for every 16 delays. The last serves every later delay.
struct SizeLimits {
  static constexpr uint32_t kDelaysEach = 16;

  std::vector<float> sizes = {0};

  // Infinite past the devices' delays.
  float At(uint32_t delay) const;
  // Whether the fork is below its limit, or is past the devices.
  bool Holds(const Branch& fork) const;

  bool operator==(const SizeLimits&) const = default;
};

struct WalkPlan {
  Census census;
  std::vector<Branch> branches;
  std::vector<Uint128> sought_below;
  SizeLimits trunk = {};
  SizeLimits offshoots = {};
  double task_forks = 1;
};

v1::WalkPlan ToProto(const WalkPlan& plan);
// It also validates.
absl::StatusOr<WalkPlan> FromProto(const v1::WalkPlan& message);

// Some of a block's tasks. Their witnesses are a sample of their forks, the trunk's aside.
struct WalkTasks {
  uint64_t first = 0;
  uint64_t end = 0;
  uint32_t least_halvings = kNoSample;

  // Nobody knows beforehand how many forks there are, so the sample goes by the count.
  uint32_t Halvings(uint64_t forks) const {
    return std::max(least_halvings, HalvingsFor(static_cast<double>(forks), kWitnessesPerLease));
  }
};

// What they come to.
struct WalkFindings {
  ForkSum sum;
  std::vector<Uint128> long_runners;
  std::vector<Uint128> offshoots;
  std::vector<Uint128> witnesses;

  Found AddsRunners() {
    return [this](const Stair& start) { long_runners.push_back(start.n); };
  }
};

// The pieces that report these tasks. Findings that are too many for one go ahead, but never
// the witnesses.
std::vector<v1::Progress> ProgressOf(const WalkFindings& findings, uint64_t first_task,
                                     uint64_t end_task);

// A plan with its tables and tasks.
struct WalkBlock {
  // Nothing if the trunk is too large.
  static std::optional<WalkBlock> Of(WalkPlan plan);

  uint64_t TaskCount() const { return std::max<size_t>(twigs.size(), 1); }
  std::span<const Branch> TwigsOf(const WalkTasks& tasks) const;
  // What a device must find.
  WalkFindings WalkOnHost(const WalkTasks& tasks) const;
  // The same along n's own path alone, and with the least halvings. It takes microseconds.
  WalkFindings WalkToward(const WalkTasks& tasks, Uint128 n) const;

  WalkPlan plan;
  Band band;
  Sought sought;
  WalkFindings trunk = {};         // It is reported with task 0.
  std::vector<Branch> twigs = {};  // Shuffled, so that runs of them are alike.
};

}  // namespace hailstone::collatz
