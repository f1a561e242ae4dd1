#pragma once

#include "hailstone/v1/worker.pb.h"

namespace hailstone {

// Adds to `whole` the piece that follows it.
void AppendProgress(v1::Progress& whole, v1::Progress piece);

}  // namespace hailstone
