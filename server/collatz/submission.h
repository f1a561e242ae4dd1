// Turns a question into a campaign: a new one, or one that already asks it.
#pragma once

#include "hailstone/v1/operator.pb.h"
#include "server/context.h"

namespace hailstone::collatz {

int64_t SubmitSearch(Context& context, const v1::SubmitRequest& request);
void ExtendSearch(Context& context, int64_t campaign, const std::string& to);

}  // namespace hailstone::collatz
