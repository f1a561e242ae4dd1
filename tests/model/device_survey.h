#pragma once

#include <vector>

#include "common/collatz/plan.h"

namespace hailstone {

// A ModelDevice::Survey by the real kernels, for blocks too long to try on the host.
std::vector<Uint128> SurveyOnDevice(const collatz::Plan& plan, uint32_t steps);

// How many numbers from `from` on hold about one witness at the earliest step that a lease asks
// for.
double NumbersPerWitness(Uint128 from);

}  // namespace hailstone
