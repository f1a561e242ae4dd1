// The backward half of a census. Join each value of the band to the next one on its path, unless 13
// steps outside the band lie between. That makes trees, and the last value of each is its base. The
// census's tree is those whose bases lie on a root's path, so each base is walked from once,
// however many roots pass it.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <vector>

#include "common/census/forks.h"

namespace hailstone::collatz {

// Those on the paths of the long runners among `starts`.
std::set<Branch> BasesOf(const Band& band, std::span<const Stair> starts);

// What the starts below the floor give, by plain arithmetic. Their long runners are roots.
struct SmallStarts {
  explicit SmallStarts(const Band& band);

  LeastStarts least;
  std::set<Branch> bases;
};

// The bases of the small starts, and of the long runners among `starts`.
std::set<Branch> KnownBases(const Band& band, std::span<const Stair> starts);

// Walks back from `branches` until none is left, or `goes_on` says no to the number of forks so
// far, and leaves in `branches` what remains. It calls `found` with each long runner.
void WalkBackward(const Band& band, std::vector<Branch>& branches,
                  const std::function<bool(uint64_t forks)>& goes_on, const Found& found);

}  // namespace hailstone::collatz
