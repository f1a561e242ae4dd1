#pragma once

#include <cstdint>

#include "server/core/context.h"

namespace hailstone {

// When a lease that is heard of now lapses.
inline int64_t NewDeadline(const Context& context) {
  return context.now_ms() + context.policy.lease_timeout_ms;
}

// When a lease that starts now becomes overdue.
inline int64_t NewDueTime(const Context& context) {
  // It may spend one of them fetched ahead.
  constexpr int64_t kLengthsUntilOverdue = 3;
  return context.now_ms() + kLengthsUntilOverdue * context.policy.lease_target_ms;
}

}  // namespace hailstone
