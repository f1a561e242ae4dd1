// Rounded forms for people. CSV and JSON carry the exact values.
#pragma once

#include <cstdint>
#include <string>

namespace hailstone {

// Three significant digits: 812, 3.14e13.
std::string HumanCount(double count);

// 12.5 ms, 42.0 s, 3m 20s, 4h 05m, 12d 3h, 7.5 years.
std::string HumanSeconds(double seconds);

// 2026-01-31T12:00:00Z, from seconds since 1970.
std::string IsoTime(int64_t seconds);

}  // namespace hailstone
