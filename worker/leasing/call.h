// A call to the coordinator and its answer, as values.
#pragma once

#include <variant>

#include "rpc/api.h"
#include "worker/leasing/lease_reports.h"

namespace hailstone {

using CallRequest =
    std::variant<v1::HelloRequest, v1::AcquireRequest, SealedReport, v1::RenewRequest>;
using CallResult = absl::StatusOr<
    std::variant<v1::HelloResponse, v1::AcquireResponse, v1::ReportResponse, v1::RenewResponse>>;

CallResult MakeCall(WorkerApi& api, const CallRequest& request);

}  // namespace hailstone
