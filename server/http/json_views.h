#pragma once

#include <string>

#include "server/http/overview.h"

namespace hailstone {

// /api/status and `status --format json`. docs/monitoring.md lists the fields.
std::string StatusJson(const v1::StatusResponse& status);

// The same with all else that the dashboard draws. It changes with the page.
std::string DashboardJson(const Overview& overview);

}  // namespace hailstone
