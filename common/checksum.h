#pragma once

#include <string>
#include <string_view>

namespace hailstone {

// The first 16 hexadecimal digits of the SHA-256 of `bytes`.
std::string Checksum(std::string_view bytes);

}  // namespace hailstone
