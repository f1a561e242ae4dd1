// Takes in what workers say about their leases.
#pragma once

#include <memory>

#include "hailstone/v1/worker.pb.h"
#include "server/core/planner.h"

namespace hailstone::intake {

// The slow half of a report, which only reads. Null if it has no progress that could be taken.
std::shared_ptr<const Examination> Examine(Context& context, OwnerId owner,
                                           const v1::ReportRequest& request);
v1::ReportResponse Report(Context& context, OwnerId owner, const v1::ReportRequest& request,
                          const Examination* examination);
// Both halves, for a report that only clears a lease and so has no slow one.
v1::ReportResponse Clear(Context& context, OwnerId owner, const v1::ReportRequest& request);

v1::RenewResponse Renew(Context& context, OwnerId owner, const v1::RenewRequest& request);

}  // namespace hailstone::intake
