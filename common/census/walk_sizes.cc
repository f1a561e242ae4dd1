#include "common/census/walk_sizes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/census/curve_choice.h"

namespace hailstone::collatz {
namespace {

// In twelfths of a bit, 4z, (2z - 1)/3 and its double are very nearly whole steps from z.
constexpr int kCellsPerBit = 12;
constexpr int kToQuadruple = 24;
constexpr int kToOdd = -7;
constexpr int kToOddDoubled = 5;
// The walk goes past the band's edge. With this much of that, the sums come out about right.
constexpr int kCellsOutside = 48;
// The band's last level serves every later delay, by which time few forks are left.
constexpr uint32_t kLaterDelays = 1024;

constexpr double kGrainsPerBlock = 256;

int CellOf(double size) { return static_cast<int>(kCellsPerBit * std::log2(std::max(size, 1.0))); }

}  // namespace

// A third of the forks have p as a fork before them, and another third 2p.
WalkSizes::WalkSizes(const Band& band) : forks_(band.last_delay() + kLaterDelays + 3) {
  const auto at = [&](uint32_t delay, int cell) {
    return cell >= 0 && std::cmp_less(cell, forks_[delay].size()) ? forks_[delay][cell] : 0;
  };
  for (uint32_t delay = band.last_delay() + kLaterDelays; delay-- > 0;) {
    const uint32_t odd = delay + band.odd_step_delay();
    forks_[delay].resize(CellOf(band.At(delay)->band) + kCellsOutside);
    for (int cell = 0; std::cmp_less(cell, forks_[delay].size()); ++cell) {
      forks_[delay][cell] = 1 + at(delay + 2, cell + kToQuadruple) +
                            (at(odd, cell + kToOdd) + at(odd + 1, cell + kToOddDoubled)) / 3;
    }
  }
}

double WalkSizes::ForksBefore(const Branch& branch) const {
  const std::vector<float>& row = forks_[std::min<size_t>(branch.delay, forks_.size() - 1)];
  const int cell = CellOf(static_cast<double>(branch.value));
  return std::cmp_less(cell, row.size()) ? row[cell] : 1;
}

double WalkSizes::ForksBefore(std::span<const Branch> branches) const {
  double forks = 0;
  for (const Branch& branch : branches) forks += ForksBefore(branch);
  return forks;
}

SizeLimits WalkSizes::LimitsFor(double forks) const {
  SizeLimits limits{{}};
  for (size_t delay = 0; delay < forks_.size(); delay += SizeLimits::kDelaysEach) {
    const std::vector<float>& row = forks_[std::min(delay + 8, forks_.size() - 1)];
    const auto last = std::find_if(row.rbegin(), row.rend(), [&](float f) { return f > forks; });
    limits.sizes.push_back(std::exp2(static_cast<float>(row.rend() - last) / kCellsPerBit));
  }
  return limits;
}

std::vector<Uint128> SoughtBounds(const Band& band, const LeastStarts& known,
                                  const LeastStarts& examples) {
  std::vector<Uint128> bounds = Sought(band).bounds();
  // The last bound serves later delays too, so it is that of a delay which no start is known for.
  const auto last_known = [](const LeastStarts& starts) {
    return std::ranges::max(starts.Below(), {}, &Stair::delay).delay;
  };
  for (const LeastStarts* starts : {&known, &examples}) {
    if (starts->Below().empty()) continue;
    bounds.resize(std::max<size_t>(bounds.size(), last_known(*starts) + 2), Uint128{bounds.back()});
  }
  for (uint32_t delay = 0; delay < bounds.size(); ++delay) {
    bounds[delay] = std::min({bounds[delay], band.census().reach, known.Of(delay),
                              std::min(examples.Of(delay), kStartLimit) + 1});
  }
  return bounds;
}

double ForksPerWalkBlock(const Census& census, double least_grain) {
  constexpr double kMostBlocks = 512;
  return std::max(kGrainsPerBlock * least_grain, EstimateForks(census) / kMostBlocks);
}

WalkCut CutWalk(WalkPlan plan, const WalkSizes& sizes, double least_grain, const Found& found) {
  const double full = ForksPerWalkBlock(plan.census, least_grain);
  WalkCut cut{std::nullopt, std::exchange(plan.branches, {})};
  if (sizes.ForksBefore(cut.rest) > full) {
    const Band band(plan.census);
    const Sought sought(plan.sought_below, band.odd_step_delay());
    cut.rest = FirstForks(band, sought, cut.rest, found);
    const auto is_large = [&](const Branch& fork) { return sizes.ForksBefore(fork) > full / 2; };
    WalkSome(band, sought, cut.rest, is_large, found);
  }
  double forks = 0;
  for (; forks < full && !cut.rest.empty(); cut.rest.pop_back()) {
    forks += sizes.ForksBefore(plan.branches.emplace_back(cut.rest.back()));
  }

  // Each twig is then a small part of a lease, and the trunk is some ten thousand forks.
  constexpr double kLargestTwigsInABlock = 2048;
  const double grain = full / kGrainsPerBlock;
  plan.offshoots = sizes.LimitsFor(grain);
  for (double twig = std::min(forks / kLargestTwigsInABlock, grain / 8);
       !cut.block && twig < 4 * grain; twig = 4 * twig + 1) {
    plan.trunk = sizes.LimitsFor(twig);
    cut.block = WalkBlock::Of(plan);
  }
  if (cut.block && !cut.block->twigs.empty()) {
    cut.block->plan.task_forks =
        sizes.ForksBefore(cut.block->twigs) / static_cast<double>(cut.block->twigs.size());
  }
  return cut;
}

}  // namespace hailstone::collatz
