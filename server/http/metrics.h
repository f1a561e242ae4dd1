#pragma once

#include <string>

#include "hailstone/v1/operator.pb.h"

namespace hailstone {

// Prometheus's text format. docs/monitoring.md lists the metrics.
std::string MetricsText(const v1::StatusResponse& status, const v1::WorkersResponse& workers);

}  // namespace hailstone
