// Rule versions 3 and 4, of the path and the glide engine. A start goes out once it has surely
// fallen below itself or, for a path, has met the path of a smaller start. Neither leans on any
// table of records. docs/descent.md has the proofs.
#pragma once

#include "common/collatz/census_rules.h"

namespace hailstone::collatz {

// With a lower floor, the ceiling would not stay above `need`.
inline constexpr uint64_t kLeastDescentFloor = 8;
// With less room between the starts and the peak, no ceiling fits above `need`.
inline constexpr uint32_t kLeastHeadroomBits = 11;

// A path's rules are the census's with other tables: a start that may reach the plan's peak is a
// flyer, and no staircase ends it. A glide has `need` alone, and only rule 1.
RuleTables DescentTablesOf(const Plan& plan);

extern const RuleVersion kRuleVersion3;
extern const RuleVersion kRuleVersion4;

}  // namespace hailstone::collatz
