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

#include "common/census/band.h"

namespace hailstone::collatz {

// A value whose ancestors are still to be walked.
struct Branch {
  Uint128 value = 0;
  uint32_t delay = 0;
  uint32_t gap = 0;  // How many values in a row are outside the band, from this one forward.

  auto operator<=>(const Branch&) const = default;
};

// Those on the paths of the long runners among `starts`.
std::set<Branch> BasesOf(const Band& band, std::span<const Stair> starts);

// What the starts below the floor give, by plain arithmetic. Their long runners are roots.
struct SmallStarts {
  explicit SmallStarts(const Band& band);

  LeastStarts least;
  std::set<Branch> bases;
};

// Walks back from `branches` until none is left, or `goes_on` says no to the number of forks so
// far, and leaves in `branches` what remains. It calls `found` with each long runner.
void WalkBackward(const Band& band, std::vector<Branch>& branches,
                  const std::function<bool(uint64_t forks)>& goes_on,
                  const std::function<void(const Stair&)>& found);

}  // namespace hailstone::collatz
