#include "common/collatz/comparison.h"

#include <algorithm>

namespace hailstone::collatz {

bool Comparison::IsSearched(Uint128 n) const {
  return std::ranges::any_of(searched_,
                             [n](const Interval& range) { return range.lo <= n && n < range.hi; });
}

std::string Comparison::Judge(const ScoredStart& found) const {
  if (found.n >= published_.frontier) return "beyond";
  if (std::ranges::count(published_.records, found) > 0) return "agrees";
  return IsSearched(found.n) ? "differs" : "pending";
}

std::vector<ScoredStart> Comparison::Missing(const std::vector<ScoredStart>& found) const {
  std::vector<ScoredStart> missing;
  for (const ScoredStart& stair : published_.records) {
    if (IsSearched(stair.n) && std::ranges::count(found, stair) == 0) missing.push_back(stair);
  }
  return missing;
}

Interval LeadingRun(std::vector<Interval> intervals) {
  if (intervals.empty()) return {1, 1};
  std::ranges::sort(intervals, {}, &Interval::lo);
  Interval run = intervals.front();
  for (const Interval& next : intervals) {
    if (next.lo <= run.hi) run.hi = std::max(run.hi, next.hi);
  }
  return run;
}

}  // namespace hailstone::collatz
