// The rows of the `leases` table.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hailstone/v1/worker.pb.h"
#include "server/context.h"
#include "server/rows.h"

namespace hailstone::leases {

// When a lease that starts now becomes overdue.
int64_t NewDueTime(const Context& context);

// Stores `lease` as a new active row with nothing reported, and returns it with its id.
LeaseRow Open(Context& context, const LeaseRow& lease);

LeaseRow Load(Context& context, int64_t lease);
// The latest row with this id.
std::optional<LeaseRow> Find(Context& context, const std::string& public_id);
std::vector<LeaseRow> ActiveOf(Context& context, int64_t worker);

// Adds one report to the row, and renews it.
LeaseRow Advance(Context& context, const LeaseRow& lease, const v1::Progress& progress);
void Renew(Context& context, const LeaseRow& lease);

// Ends an active lease, and offers what it did not report again.
void Release(Context& context, const LeaseRow& lease, const std::string& note);

}  // namespace hailstone::leases
