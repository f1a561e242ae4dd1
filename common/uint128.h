#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hailstone {

using Uint128 = __uint128_t;

// Every start is below this.
inline constexpr Uint128 kStartLimit = Uint128{1} << 96;

std::string ToDecimal(Uint128 value);

// Digits only, as the protocol and the ledger write them.
std::optional<Uint128> FromDecimal(std::string_view digits);

}  // namespace hailstone
