#pragma once

#include <istream>
#include <string>
#include <string_view>

namespace hailstone {

// The first 16 hexadecimal digits of the SHA-256 of `bytes`.
std::string Checksum(std::string_view bytes);

// All 64 digits, of what is left of the stream.
std::string Sha256Of(std::istream& in);

}  // namespace hailstone
