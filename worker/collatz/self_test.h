#pragma once

#include <functional>
#include <vector>

#include "worker/collatz/searcher.h"

namespace hailstone::collatz {

// The first block of a record search from `lo` to `limit`, bounded by the published records.
Plan PlanFromPublished(Uint128 lo, Uint128 limit, Engine engine);

// The census of the same range, with the same geometry and staircase.
Plan AsCensus(Plan plan, Curve curve, uint32_t ceiling_height);

// Searches short ranges with an engine, cut into slices or not, and compares every start's part in
// the answer with plain arithmetic. The host's share is most of the time, so it is done once, while
// the device builds its program.
class EngineTest {
 public:
  EngineTest(Engine engine, bool sliced);

  // Throws opencl::Error.
  void Run(Searcher& searcher) const;

 private:
  std::vector<std::function<void(Searcher&)>> checks_;
};

}  // namespace hailstone::collatz
