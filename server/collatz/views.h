// A Collatz campaign as an operator sees it.
#pragma once

#include "hailstone/v1/operator.pb.h"
#include "server/context.h"

namespace hailstone::collatz {

v1::CollatzProgress DescribeProgress(Context& context, int64_t campaign, bool open_ended);
v1::RecordsResponse ListRecords(Database& db, const v1::RecordsRequest& request);

}  // namespace hailstone::collatz
