// The lines that Knockel's program prints, for `--format legacy`.
#pragma once

#include <cstdint>
#include <string>

namespace hailstone::cli {

std::string LegacyHitLine(const std::string& n, uint32_t shortcut_delay);
std::string LegacyUnresolvedLine(const std::string& n);

}  // namespace hailstone::cli
