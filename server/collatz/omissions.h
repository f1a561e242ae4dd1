// Finds a start that a lease owed and did not report, which proves it wrong.
#pragma once

#include <optional>
#include <string>

#include "server/collatz/frozen_plan.h"

namespace hailstone::collatz {

// Among the findings of another attempt at its tasks.
std::optional<std::string> FindOmission(const Ledger& ledger, const FrozenPlan& frozen,
                                        const LeaseRow& finder, const LeaseRow& suspect);

// Among the ledger's known starts and, in a listing, `samples` random starts of its tasks. The
// lease has ended.
std::optional<std::string> FindKnownOmission(const Ledger& ledger, const FrozenPlan& frozen,
                                             const LeaseRow& suspect, int samples, uint64_t seed);

// All that can be held against a stored lease on its own, for as long as that takes.
std::optional<std::string> FindFault(const Ledger& ledger, const FrozenPlan& frozen,
                                     const LeaseRow& lease);

}  // namespace hailstone::collatz
