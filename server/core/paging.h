#pragma once

#include <cstddef>

namespace hailstone {

// A request's `limit`, where 0 asks for the largest page.
inline size_t PageSize(size_t asked, size_t largest) {
  return asked == 0 || asked > largest ? largest : asked;
}

}  // namespace hailstone
