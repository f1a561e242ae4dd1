// Words for the operator service's messages, the same in the terminal and on the dashboard.
#pragma once

#include <string>
#include <vector>

#include "common/questions/question.h"
#include "hailstone/v1/operator.pb.h"

namespace hailstone {

// A Collatz campaign for records, as opposed to a listing or chosen tasks.
bool IsRecordSearch(const v1::Campaign& campaign);

// Such as "records from 1 to 1e16, in standard steps".
std::string DescribeJob(const v1::Job& job);

// Whose records a campaign takes for those below its start. Null if it takes none.
const char* BasisName(const v1::Campaign& campaign);

// What a campaign assumes of the records below its start. Empty if it assumes nothing.
std::string DescribeBasis(const v1::Campaign& campaign);

// Empty unless the search goes in stages.
std::string DescribeStage(const v1::Campaign& campaign);

// How far a path search has shown that every start reaches 1. Empty for any other campaign.
std::string DescribeConvergence(const v1::Campaign& campaign);

// The same for all the path searches: each sentence that no other one implies.
std::vector<std::string> DescribeConvergences(const v1::StatusResponse& status);

// Those of the question's subject, ascending.
std::vector<v1::Frontier> FrontiersOf(const collatz::Question& question,
                                      const v1::StatusResponse& status);

// Such as "delay records in standard steps: from 1, searched to 2e9, verified to 1e9 (campaigns
// 1, 2)".
std::string DescribeFrontier(const v1::Frontier& frontier);

// Why a candidate is not verified, such as "above a gap". Empty for any other record.
std::string DescribeWait(const v1::Record& record);

// Such as "working on campaign 3", or else the worker's state.
std::string DescribeActivity(const v1::Worker& worker);

// "quarantined", "unapproved", "trusted", "confirmed" (an audit has agreed with it) or "new".
const char* StandingName(const v1::Standing& standing);
// The same, unless its owner is "revoked" or "banned".
std::string StandingName(const v1::Worker& worker);

// Exact, and short where it can be: 1e16, 4.65e19, 9*2^47, 2^64+2^40, or else the digits.
std::string CompactNumber(const std::string& digits);

}  // namespace hailstone
