#include "common/census/hunt.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "common/collatz/delay.h"

namespace hailstone::collatz {
namespace {

// Values this far above the end hardly ever lead back below it.
constexpr int kHeadroomBits = 20;

using Values = std::vector<Uint128>;  // Ascending.

// The values on the examples' paths, by delay.
std::vector<Values> PathsByDelay(Steps steps, Uint128 limit, std::span<const Uint128> examples) {
  std::vector<Values> paths;
  for (Uint128 n : examples) {
    const std::optional<Delays> delays = DelaysOf(n, kDefaultStepBudget);
    if (!delays || n >= limit) continue;
    paths.resize(std::max<size_t>(paths.size(), delays->In(steps) + 1));
    for (uint32_t delay = delays->In(steps); n > 1 && n < ~Uint128{0} / 3;) {
      Values& known = paths[delay];
      const auto place = std::ranges::lower_bound(known, n);
      if (place != known.end() && *place == n) break;
      known.insert(place, n);
      delay -= n % 2 == 1 && steps == Steps::kStandard ? 2 : 1;
      n = (n % 2 == 1 ? 3 * n + 1 : n) / 2;
    }
  }
  return paths;
}

Values UnionOf(const Values& one, const Values& other) {
  Values both;
  both.reserve(one.size() + other.size());
  std::ranges::set_union(one, other, std::back_inserter(both));
  return both;
}

}  // namespace

LeastStarts Hunt(Steps steps, Uint128 end, size_t width, std::span<const Uint128> examples) {
  const Uint128 limit = end << kHeadroomBits;
  const std::vector<Values> paths = PathsByDelay(steps, limit, examples);
  LeastStarts least;
  if (end > 1) least.Add({1, 0});
  Values last = {1};
  Values second_last;
  for (uint32_t delay = 1; !last.empty() || !second_last.empty() || delay < paths.size(); ++delay) {
    Values odd;
    for (const Uint128 value : steps == Steps::kStandard ? second_last : last) {
      if (value % 3 == 2 && value > 2) odd.push_back((2 * value - 1) / 3);
    }
    Values doubles = last;
    for (Uint128& value : doubles) value *= 2;
    Values now = UnionOf(odd, doubles);
    if (!now.empty() && now.front() < end) least.Add({now.front(), delay});
    // A multiple of 3 leads only to its doubles.
    if (least.Of(delay - 1) < (end + 1) / 2) least.Add({2 * least.Of(delay - 1), delay});
    std::erase_if(now, [&](Uint128 value) { return value % 3 == 0 || value >= limit; });
    now.resize(std::min(now.size(), width));
    if (delay < paths.size() && !paths[delay].empty()) {
      if (paths[delay].front() < end) least.Add({paths[delay].front(), delay});
      now = UnionOf(now, paths[delay]);
    }
    second_last = std::exchange(last, std::move(now));
  }
  return least;
}

}  // namespace hailstone::collatz
