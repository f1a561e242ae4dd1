#pragma once

#include <cstdint>

#include "common/collatz/plan.h"

namespace hailstone::collatz {

// About how many starts in [from, to) have a delay of at least `min_delay`.
double EstimateListingSize(Uint128 from, Uint128 to, Steps steps, uint32_t min_delay);

}  // namespace hailstone::collatz
