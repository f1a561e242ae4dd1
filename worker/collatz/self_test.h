#pragma once

#include "worker/collatz/searcher.h"

namespace hailstone::collatz {

// The first block of a record search from `lo` to `limit`, bounded by the published records.
Plan PlanFromPublished(Uint128 lo, Uint128 limit, Engine engine);

// Searches short ranges with both engines, and compares every start's part in the answer with
// plain arithmetic. Throws opencl::Error.
void RunSelfTest(Searcher& searcher);

}  // namespace hailstone::collatz
