#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace hailstone {

struct Seeds {
  uint64_t first = 0;
  uint64_t end = 0;
};

// HAILSTONE_SEEDS=FIRST..END, or else the first `count`, but no more than HAILSTONE_MOST_SEEDS.
inline Seeds ChosenSeeds(uint64_t count) {
  const char* chosen = std::getenv("HAILSTONE_SEEDS");
  if (chosen == nullptr) {
    const char* most = std::getenv("HAILSTONE_MOST_SEEDS");
    return {0, most == nullptr ? count : std::clamp<uint64_t>(std::stoull(most), 1, count)};
  }
  const std::pair<std::string, std::string> bounds = absl::StrSplit(chosen, "..");
  Seeds seeds;
  if (!absl::SimpleAtoi(bounds.first, &seeds.first) ||
      !absl::SimpleAtoi(bounds.second, &seeds.end) || seeds.first >= seeds.end) {
    throw std::invalid_argument("HAILSTONE_SEEDS must be FIRST..END");
  }
  return seeds;
}

}  // namespace hailstone
