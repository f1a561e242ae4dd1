// What `status`, `results` and `events` show. The cost of a status does not grow with the finished
// leases.
#pragma once

#include "hailstone/v1/operator.pb.h"
#include "server/core/context.h"

namespace hailstone {

v1::Campaign DescribeCampaign(Context& context, CampaignId campaign);
v1::StatusResponse DescribeStatus(Context& context, const v1::StatusRequest& request);
v1::ResultsResponse ListAttempts(Context& context, const v1::ResultsRequest& request);
v1::EventsResponse ListEvents(const Ledger& ledger, const v1::EventsRequest& request);

}  // namespace hailstone
