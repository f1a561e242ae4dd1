#include "common/uint128.h"

#include <algorithm>

namespace hailstone {

std::string ToDecimal(Uint128 value) {
  std::string digits;
  do {
    digits.push_back(static_cast<char>('0' + static_cast<int>(value % 10)));
    value /= 10;
  } while (value != 0);
  std::ranges::reverse(digits);
  return digits;
}

std::optional<Uint128> FromDecimal(std::string_view digits) {
  if (digits.empty()) return std::nullopt;
  Uint128 value = 0;
  for (const char digit : digits) {
    if (digit < '0' || digit > '9' || __builtin_mul_overflow(value, 10, &value) ||
        __builtin_add_overflow(value, digit - '0', &value)) {
      return std::nullopt;
    }
  }
  return value;
}

}  // namespace hailstone
