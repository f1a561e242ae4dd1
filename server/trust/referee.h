// Judges each lease as it ends: against other attempts at its tasks, and by the audit policy.
#pragma once

#include <string>

#include "server/context.h"

namespace hailstone::referee {

// Ends a lease, for whatever cause. Does nothing if it has ended.
void Close(Context& context, int64_t lease, const std::string& note);

}  // namespace hailstone::referee
