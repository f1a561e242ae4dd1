// Lets a search go on from several campaigns that join up, such as imported ones.
#pragma once

#include <cstdint>
#include <vector>

#include "common/uint128.h"
#include "hailstone/v1/operator.pb.h"
#include "rpc/api.h"

namespace hailstone::cli {

// It begins where the one before it ends, or else where the search does.
struct EarlierPart {
  uint64_t campaign_id = 0;
  Uint128 end = 0;
};

// The verified campaigns that answer the start of the job, less the last, which is to be reused.
std::vector<EarlierPart> FindEarlierParts(const v1::CollatzJob& job,
                                          const v1::StatusResponse& status);

// Fails if one is no longer verified. An audit during the search can void a device's older work.
absl::Status CheckEarlierParts(OperatorApi& api, const std::vector<EarlierPart>& parts);

}  // namespace hailstone::cli
