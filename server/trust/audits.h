// The audits and their queue. An audit recomputes all that one lease reported, in as many leases
// as the auditing devices need.
#pragma once

#include <string>
#include <vector>

#include "server/context.h"
#include "server/rows.h"

namespace hailstone::audits {

// Does nothing if the target is under audit, or has passed one.
void Start(Context& context, const LeaseRow& target);

// `last_lease` is the one that failed to finish these tasks, or 0.
void Enqueue(Context& context, int64_t audit, TaskRange tasks, int64_t last_lease);
// Takes tasks off the front of a queued piece.
void Dequeue(Context& context, int64_t piece, int64_t end_task);

bool IsOpen(Context& context, int64_t audit);
LeaseRow TargetOf(Context& context, int64_t audit);
// The audit's ended leases that reported something.
std::vector<LeaseRow> LeasesOf(Context& context, int64_t audit);
std::vector<int64_t> OfTarget(Context& context, int64_t target, const char* state);

void SetState(Context& context, int64_t audit, const char* state);

}  // namespace hailstone::audits
