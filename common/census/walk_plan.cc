#include "common/census/walk_plan.h"

#include <algorithm>
#include <limits>

#include "common/collatz/codec.h"
#include "common/collatz/delay.h"
#include "common/limits.h"

namespace hailstone::collatz {
namespace {

// About a tenth of a second, and 32 MiB of twigs.
constexpr uint64_t kMostTrunkForks = 1 << 20;
// Four times this must fit.
constexpr Uint128 kBranchLimit = Uint128{1} << 126;

WalkFindings WalkWhere(const WalkBlock& block, const WalkTasks& tasks, const auto& is_wanted) {
  WalkFindings findings = tasks.first == 0 ? block.trunk : WalkFindings();
  std::vector<Branch> forks;
  std::ranges::copy_if(block.TwigsOf(tasks), std::back_inserter(forks), is_wanted);
  const auto takes = [&](const Branch& fork) {
    if (!is_wanted(fork)) return false;
    if (block.plan.offshoots.Holds(fork)) {
      findings.offshoots.push_back(fork.value);
      return false;
    }
    if (IsSampled(fork.value, fork.delay, tasks.least_halvings))
      findings.witnesses.push_back(fork.value);
    return true;
  };
  const ForkSum sum = WalkSome(block.band, block.sought, forks, takes, findings.AddsRunners());
  findings.sum = {findings.sum.count + sum.count, findings.sum.checksum + sum.checksum};
  return findings;
}

}  // namespace

float SizeLimits::At(uint32_t delay) const {
  if (delay >= kDelayPastDevices) return std::numeric_limits<float>::infinity();
  return sizes[std::min<size_t>(delay / kDelaysEach, sizes.size() - 1)];
}

bool SizeLimits::Holds(const Branch& fork) const {
  const float size = SizeOf(fork.value);
  return size < At(fork.delay) || size >= kSizePastDevices;
}

v1::WalkPlan ToProto(const WalkPlan& plan) {
  v1::WalkPlan message;
  message.set_steps(ToProto(plan.census.steps));
  *message.mutable_curve() = ToProto(plan.census.curve);
  message.set_ceiling_height(plan.census.ceiling_height);
  message.set_reach(ToDecimal(plan.census.reach));
  for (const auto& [value, delay, gap] : plan.branches) {
    v1::Branch& branch = *message.add_branches();
    branch.set_n(ToDecimal(value));
    branch.set_delay(delay);
    branch.set_gap(gap);
  }
  for (const Uint128 bound : plan.sought_below) message.add_sought_below(ToDecimal(bound));
  message.mutable_trunk_below()->Add(plan.trunk.sizes.begin(), plan.trunk.sizes.end());
  message.mutable_offshoots_below()->Add(plan.offshoots.sizes.begin(), plan.offshoots.sizes.end());
  message.set_task_forks(plan.task_forks);
  return message;
}

absl::StatusOr<WalkPlan> FromProto(const v1::WalkPlan& message) {
  WalkPlan plan{
      .census = {FromProto(message.steps()), FromProto(message.curve()), message.ceiling_height()},
      .branches = {},
      .sought_below = {},
      .trunk = {{message.trunk_below().begin(), message.trunk_below().end()}},
      .offshoots = {{message.offshoots_below().begin(), message.offshoots_below().end()}},
      .task_forks = message.task_forks()};
  Census& census = plan.census;
  ASSIGN_OR_RETURN(census.reach, WideField("the walk's reach", message.reach()));
  const absl::Status malformed = absl::InvalidArgumentError("the walk's plan is malformed");
  if (census.reach == 0 || !(plan.task_forks >= 1) || census.ceiling_height > kMaxCeilingHeight ||
      message.sought_below().empty() || plan.trunk.sizes.empty() || plan.offshoots.sizes.empty()) {
    return malformed;
  }
  RETURN_IF_ERROR(ValidateCurve(census.curve, census.reach));
  for (const v1::Branch& branch : message.branches()) {
    const Uint128 value = FromDecimal(branch.n()).value_or(0);
    if (value < 3 || value >= kBranchLimit || branch.gap() >= kFlyerSteps) return malformed;
    plan.branches.push_back({value, branch.delay(), branch.gap()});
  }
  for (const std::string& digits : message.sought_below()) {
    plan.sought_below.push_back(FromDecimal(digits).value_or(kBranchLimit));
    if (plan.sought_below.back() >= kBranchLimit) return malformed;
  }
  return plan;
}

std::vector<v1::Progress> ProgressOf(const WalkFindings& findings, uint64_t first_task,
                                     uint64_t end_task) {
  std::vector<v1::Progress> pieces(1);
  size_t count = 0;
  const auto with_room = [&]() -> v1::CollatzFindings& {
    if (count++ == pieces.size() * kMaxFindingsPerReport) pieces.emplace_back();
    return *pieces.back().mutable_collatz();
  };
  for (const Uint128 n : findings.long_runners) with_room().add_long_runners(ToDecimal(n));
  for (const Uint128 n : findings.offshoots) with_room().add_offshoots(ToDecimal(n));
  if (count + findings.witnesses.size() > pieces.size() * kMaxFindingsPerReport)
    pieces.emplace_back();
  for (const Uint128 n : findings.witnesses)
    pieces.back().mutable_collatz()->add_witnesses(ToDecimal(n));
  for (v1::Progress& piece : pieces) {
    piece.mutable_collatz();
    piece.set_first_task(first_task);
    piece.set_end_task(first_task);
  }
  pieces.back().set_end_task(end_task);
  pieces.back().set_count(findings.sum.count);
  // In the high half, it adds up modulo 2^64 as every checksum does.
  pieces.back().set_checksum(uint64_t{findings.sum.checksum} << 32);
  return pieces;
}

std::optional<WalkBlock> WalkBlock::Of(WalkPlan plan) {
  Band band(plan.census);
  Sought sought(plan.sought_below, band.odd_step_delay());
  WalkBlock block{std::move(plan), std::move(band), std::move(sought)};
  const Found found = block.trunk.AddsRunners();
  block.twigs = FirstForks(block.band, block.sought, block.plan.branches, found);
  uint64_t taken = 0;
  const auto is_trunk = [&](const Branch& fork) {
    return (block.plan.trunk.Holds(fork) || block.plan.offshoots.Holds(fork)) &&
           ++taken <= kMostTrunkForks;
  };
  block.trunk.sum = WalkSome(block.band, block.sought, block.twigs, is_trunk, found);
  if (taken > kMostTrunkForks) return std::nullopt;
  std::ranges::sort(block.twigs, {}, [](const Branch& twig) {
    return std::pair(static_cast<uint64_t>(twig.value) * 0x9e3779b97f4a7c15, twig);
  });
  // One branch may lie before another. Its forks would count twice, and be witnesses once.
  block.twigs.erase(std::ranges::unique(block.twigs).begin(), block.twigs.end());
  return block;
}

std::span<const Branch> WalkBlock::TwigsOf(const WalkTasks& tasks) const {
  if (twigs.empty()) return {};
  return std::span(twigs).subspan(tasks.first, tasks.end - tasks.first);
}

WalkFindings WalkBlock::WalkOnHost(const WalkTasks& tasks) const {
  const auto any = [](const Branch&) { return true; };
  const uint64_t forks = WalkWhere(*this, {tasks.first, tasks.end}, any).sum.count;
  return WalkWhere(*this, {tasks.first, tasks.end, tasks.Halvings(forks)}, any);
}

// The path may wrap around 2^128, but only far from any part of it that the walk takes.
WalkFindings WalkBlock::WalkToward(const WalkTasks& tasks, Uint128 n) const {
  const uint32_t whole = DelaysOf(n, kDefaultStepBudget).value_or(Delays{}).In(plan.census.steps);
  std::vector<Uint128> path(whole + 1);  // By delay.
  for (int64_t delay = whole; delay > 0;) {
    path[delay] = n;
    delay -= n % 2 == 1 ? band.odd_step_delay() : 1;
    n = n % 2 == 1 ? n + n / 2 + 1 : n / 2;
  }
  return WalkWhere(*this, tasks, [&](const Branch& fork) {
    return fork.delay < path.size() && path[fork.delay] == fork.value;
  });
}

}  // namespace hailstone::collatz
