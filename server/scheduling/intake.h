// Takes in what workers say about their leases.
#pragma once

#include "hailstone/v1/worker.pb.h"
#include "server/context.h"

namespace hailstone::intake {

v1::ReportResponse Report(Context& context, int64_t owner, const v1::ReportRequest& request);
v1::RenewResponse Renew(Context& context, int64_t owner, const v1::RenewRequest& request);

}  // namespace hailstone::intake
