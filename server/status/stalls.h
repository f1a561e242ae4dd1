#pragma once

#include "server/core/context.h"

namespace hailstone {

// Once a second: tells of each search that has made no progress for three lease timeouts, and of
// its moving again. The coordinator's downtime does not count.
void WatchForStalls(Context& context);

}  // namespace hailstone
