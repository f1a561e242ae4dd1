// Checks what workers claim with the coordinator's own plain arithmetic.
#pragma once

#include <optional>
#include <string>

#include "server/collatz/plans.h"
#include "server/planner.h"

namespace hailstone::collatz {

// Stores the findings if all are true; otherwise stores none, and says which is false.
std::optional<std::string> TakeFindings(Context& context, const FrozenPlan& frozen,
                                        const LeaseRow& lease, const v1::Progress& progress);

std::optional<std::string> FindOmittedStart(Database& db, const FrozenPlan& frozen,
                                            const LeaseRow& finder, const LeaseRow& suspect);

Planner::Evidence CountWitnesses(Database& db, const FrozenPlan& frozen, const LeaseRow& lease);

}  // namespace hailstone::collatz
