#include "common/collatz/published.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_split.h"

namespace hailstone {

// Defined by hailstone_embed.
std::string_view DataFile(std::string_view name);

namespace collatz {

std::vector<Stair> PublishedStarts(Steps steps) {
  const std::string table(DataFile("delay-records.csv"));
  std::vector<Stair> stairs;
  for (const absl::string_view line : absl::StrSplit(table, '\n')) {
    const std::vector<std::string> cells = absl::StrSplit(line, ',');
    const std::optional<Uint128> n = FromDecimal(cells[0]);
    if (!n) continue;
    const Stair stair{*n,
                      static_cast<uint32_t>(std::stoul(cells[steps == Steps::kStandard ? 1 : 2]))};
    if (!Reaches(stairs, stair)) stairs.push_back(stair);
  }
  return stairs;
}

Staircase PublishedRecords(Steps steps) {
  const Staircase all{PublishedStarts(steps), Uint128{465} * 100'000'000'000'000'000};
  return steps == Steps::kStandard ? all : Below(all, Uint128{9} << 47);
}

Staircase Below(const Staircase& staircase, Uint128 limit) {
  Staircase below = staircase;
  below.frontier = std::min(staircase.frontier, limit);
  std::erase_if(below.stairs, [limit](const Stair& stair) { return stair.n >= limit; });
  return below;
}

}  // namespace collatz
}  // namespace hailstone
