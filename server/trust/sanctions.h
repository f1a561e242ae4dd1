// What follows when a device is shown to be wrong.
#pragma once

#include <string>

#include "server/context.h"
#include "server/rows.h"

namespace hailstone::sanctions {

// Quarantines the device, and its owner after repeated faults, and voids all their work that no
// audit has confirmed. If that is a lot, calls to ContinueVoiding do the rest.
void Convict(Context& context, int64_t standing, const std::string& reason);
void ContinueVoiding(Context& context);

// For a wrong answer that costs no coverage. The first puts the device back on probation; the
// second convicts it.
void Strike(Context& context, int64_t standing, const std::string& reason);

// Reopens a lease's tasks, and audits again whatever it vouched for.
void Void(Context& context, int64_t lease, const std::string& reason);

// Lifts an owner's quarantines. Its devices start their probation again.
void Reinstate(Context& context, int64_t owner);

}  // namespace hailstone::sanctions
