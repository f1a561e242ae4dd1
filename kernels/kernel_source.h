#pragma once

#include <string_view>

namespace hailstone {

// The embedded text of a file under kernels/, such as "collatz/words.cl". Empty if there is none.
std::string_view KernelSource(std::string_view name);

}  // namespace hailstone
