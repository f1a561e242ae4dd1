#pragma once

#include <string>
#include <vector>

#include "hailstone/v1/operator.pb.h"

namespace hailstone {

// Prometheus's text format. docs/monitoring.md lists the metrics.
std::string MetricsText(const v1::StatusResponse& status, const std::vector<v1::Worker>& workers);

}  // namespace hailstone
