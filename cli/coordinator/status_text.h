#pragma once

#include <string>

#include "hailstone/v1/operator.pb.h"

namespace hailstone::cli {

// For each campaign: is it moving, when will it end, and what is holding it up?
std::string StatusText(const v1::StatusResponse& status);

}  // namespace hailstone::cli
