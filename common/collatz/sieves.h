// The rules that pass over a start for having a smaller one with no less delay, in scalar form.
#pragma once

#include <cstdint>
#include <vector>

#include "common/collatz/rule_set.h"

namespace hailstone::collatz {

// Which of the `count` residues from `first` on the deltaN rule keeps.
std::vector<bool> KeptResidues(const Plan& plan, uint64_t first, uint64_t count);

// Whether the mod 9 rule or the deltaN rule tells an honest worker to pass over n.
bool IsSievedOut(const Plan& plan, Uint128 n);

// Whether a lease counts n: it is alive at `steps`, or the exhaustive engine tests it.
bool IsCounted(const Plan& plan, const RuleSet& rules, Uint128 n, uint32_t steps);

}  // namespace hailstone::collatz
