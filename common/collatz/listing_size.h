#pragma once

#include <cstdint>

#include "common/collatz/plan.h"

namespace hailstone::collatz {

// About how many starts in [from, to) have a delay of at least `min_delay`: exact for a range
// of up to 2^16, and else within a factor of two once they are many thousands. It depends on
// nothing but its arguments, and takes a fraction of a second.
double EstimateListingSize(Uint128 from, Uint128 to, Steps steps, uint32_t min_delay);

}  // namespace hailstone::collatz
