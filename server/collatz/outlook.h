// What lies ahead of a search: for `status`, and for a dry run.
#pragma once

#include "hailstone/v1/operator.pb.h"
#include "server/collatz/range_search.h"
#include "server/core/context.h"

namespace hailstone::collatz {

// Gives each running search its stage's time and its next candidate. Then folds every stage into
// its head, if that is there, so that a search shows as the one campaign that was submitted.
void FoldStages(Context& context, v1::StatusResponse& status);

// The course that the head would take, with the stages after it. It need not be in the ledger.
v1::DryRun PlanDryRun(Context& context, const RangeSearch& head, Uint128 wanted_from);

}  // namespace hailstone::collatz
