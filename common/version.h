#pragma once

#include <cstdint>

namespace hailstone {

// Raised when workers must understand something new. A coordinator serves every version from
// kOldestProtocolVersion to its own.
inline constexpr uint32_t kProtocolVersion = 1;
inline constexpr uint32_t kOldestProtocolVersion = 1;

const char* ProgramVersion();

}  // namespace hailstone
