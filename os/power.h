#pragma once

#include <filesystem>

namespace hailstone::os {

// Whether the machine is draining a battery of its own. One in a mouse does not count, and nor does
// one that helps a charger through a peak.
bool IsOnBattery(const std::filesystem::path& supplies = "/sys/class/power_supply");

}  // namespace hailstone::os
