// A Collatz campaign as an operator sees it.
#pragma once

#include "hailstone/v1/operator.pb.h"
#include "server/ledger/ledger.h"

namespace hailstone::collatz {

void DescribeSearch(const Ledger& ledger, const CampaignRow& campaign, v1::Campaign& description);
void DescribeAttempt(const Ledger& ledger, const LeaseRow& lease, v1::Result& description);
v1::RecordsResponse ListRecords(const Ledger& ledger, const v1::RecordsRequest& request);

}  // namespace hailstone::collatz
