// How many forks lie before a value, on average, and how a walk is cut into blocks by that. It
// decides only how the work is shared out.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "common/census/walk_plan.h"

namespace hailstone::collatz {

class WalkSizes {
 public:
  // It takes some milliseconds.
  explicit WalkSizes(const Band& band);

  double ForksBefore(const Branch& branch) const;
  double ForksBefore(std::span<const Branch> branches) const;
  // A fork below these has more than so many before it.
  SizeLimits LimitsFor(double forks) const;

 private:
  std::vector<std::vector<float>> forks_;  // By delay, and by the logarithm of the size.
};

// What a walk of that band must report if the starts in `known` are known and those in `examples`
// are to be found again: every long runner that may be the least of its delay.
std::vector<Uint128> SoughtBounds(const Band& band, const LeastStarts& known,
                                  const LeastStarts& examples);

// A fork with more than a grain of forks before it is an offshoot. This is under a second of a
// fast GPU. A long walk has a coarser grain, so that its blocks are some hundreds.
inline constexpr double kLeastWalkGrain = 0x1p34;

double ForksPerWalkBlock(const Census& census, double least_grain);

struct WalkCut {
  std::optional<WalkBlock> block;  // Nothing if devices cannot walk it.
  std::vector<Branch> rest;
};

// Cuts a block off the plan's branches. Those that are too large for one are walked a little first.
WalkCut CutWalk(WalkPlan plan, const WalkSizes& sizes, double least_grain, const Found& found);

}  // namespace hailstone::collatz
