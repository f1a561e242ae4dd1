// Checks what a worker reports with the coordinator's own plain arithmetic, and stores it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "server/collatz/frozen_plan.h"
#include "server/core/planner.h"

namespace hailstone::collatz {

Examination ExamineFindings(Context& context, const LeaseRow& lease, const v1::Progress& progress);

// The witnesses that are hits, or unresolved. Until they are halved, every hit is a witness too, so
// none is lost because a device failed to say that it was one.
std::vector<HitRow> HitsAmong(const FrozenPlan& frozen, std::span<const Uint128> witnesses);

// Stores true hits, which ascend, with all that follows from them.
Suspicions StoreHits(Context& context, const FrozenPlan& frozen, const LeaseRow& lease,
                     const std::vector<HitRow>& hits);

// Tells the operator and the lease's owner of a find that no published table has.
void AnnounceRecord(Context& context, const LeaseRow& lease, const std::string& news);

}  // namespace hailstone::collatz
