// A whole walk on one device, with no coordinator: for `verify --walk` and `bench walk`.
#pragma once

#include <functional>

#include "worker/collatz/walker.h"

namespace hailstone::collatz {

// Walks from the plan's branches, block after block, for as long as `goes_on`. Says whether it came
// to the end. Throws opencl::Error.
bool WalkWhole(Walker& walker, WalkPlan plan, const std::function<bool()>& goes_on,
               const std::function<void(Uint128 long_runner)>& found);

}  // namespace hailstone::collatz
