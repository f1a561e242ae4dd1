#include "common/census/forks.h"

#include <cmath>

namespace hailstone::collatz {
namespace {

std::vector<Uint128> RunnerBounds(const Band& band) {
  std::vector<Uint128> bounds(band.last_delay() + 1);
  for (uint32_t delay = 0; delay < bounds.size(); ++delay) {
    bounds[delay] = static_cast<Uint128>(std::ceil(band.At(delay)->runner));
  }
  return bounds;
}

}  // namespace

Sought::Sought(std::vector<Uint128> bounds, uint32_t odd_step_delay)
    : bounds_(std::move(bounds)),
      odd_step_delay_(odd_step_delay),
      doubled_(bounds_),
      nearby_(bounds_.size()) {
  for (auto delay = static_cast<uint32_t>(bounds_.size()); delay-- > 0;) {
    doubled_[delay] = std::max(bounds_[delay], (doubled_[Place(delay + 1)] + 1) / 2);
    const Uint128 nearby = std::max(doubled_[delay], 2 * doubled_[Place(delay + odd_step_delay)]);
    nearby_[delay] = static_cast<float>(static_cast<double>(nearby) * kFloatMargin);
  }
}

Sought::Sought(const Band& band) : Sought(RunnerBounds(band), band.odd_step_delay()) {}

void Sought::NoteAround(const Branch& fork, const Found& found) const {
  const auto note = [&](const Stair& start) {
    if (Holds(start)) found(start);
  };
  note({fork.value, fork.delay});
  note({2 * fork.value, fork.delay + 1});
  const Stair odd{(2 * fork.value - 1) * kInverseOfThree, fork.delay + odd_step_delay_};
  if (odd.n % 3 == 1) note(odd);
  if (odd.n % 3 == 0) NoteDoubles(odd, found);
}

void Sought::NoteDoubles(Stair start, const Found& found) const {
  for (; start.n < doubled_[Place(start.delay)]; start = {2 * start.n, start.delay + 1}) {
    if (Holds(start)) found(start);
  }
}

std::vector<Branch> FirstForks(const Band& band, const Sought& sought,
                               std::span<const Branch> branches, const Found& found) {
  std::vector<Branch> forks;
  for (Branch branch : branches) {
    const Stair start{branch.value, branch.delay};
    if (branch.value % 3 == 0) {
      sought.NoteDoubles(start, found);
      continue;
    }
    if (branch.value % 3 == 1) {
      if (sought.Holds(start)) found(start);
      branch.value *= 2;
      branch.gap = GapAt(SizeOf(branch.value), *band.At(++branch.delay), branch.gap);
    }
    if (branch.gap < kFlyerSteps) forks.push_back(branch);
  }
  return forks;
}

ForkSum WalkSome(const Band& band, const Sought& sought, std::vector<Branch>& forks,
                 const std::function<bool(const Branch&)>& takes, const Found& found,
                 bool spreads) {
  ForkSum sum;
  for (std::vector<Branch> stack = std::exchange(forks, {}); !stack.empty();) {
    const Branch fork = stack.back();
    stack.pop_back();
    if (!takes(fork)) {
      forks.push_back(fork);
      continue;
    }
    ++sum.count;
    sum.checksum += static_cast<uint32_t>(fork.value) * (2 * (fork.delay << 4 | fork.gap) + 1);
    const float size = SizeOf(fork.value);
    if (size < sought.Nearby(fork.delay)) sought.NoteAround(fork, found);
    Branch quadruple;
    Branch odd_side;
    const auto [keeps_quadruple, keeps_odd_side] =
        ForksBefore(band, fork, size, quadruple, odd_side);
    if (keeps_odd_side) stack.push_back(odd_side);
    if (keeps_quadruple) stack.push_back(quadruple);
    if (spreads && keeps_quadruple && keeps_odd_side) std::swap(stack.back(), stack.end()[-2]);
  }
  return sum;
}

}  // namespace hailstone::collatz
