#include "common/questions/forecast.h"

#include <algorithm>

#include "common/census/curve_choice.h"
#include "common/collatz/plan_cost.h"
#include "common/collatz/published.h"

namespace hailstone::collatz {
namespace {

// What lies below them is a fiftieth of the time, at a rate that is this share of the last one's.
constexpr int kOctaves = 7;
constexpr double kRateBelow = 0.7;

}  // namespace

Forecast::Forecast(const Question& question, RecordsBelow known, Uint128 from, Uint128 to) {
  const Scope& scope = question.scope();
  const std::vector<ScoredStart> records =
      IsDelay(scope.quantity()) ? AsScored(RecordsAmong(FindExamples(scope.steps, to, {}).Below()))
                                : PublishedStarts(scope.quantity());
  Uint128 hi = to;
  for (int octave = 0; octave < kOctaves && hi > from; ++octave) {
    const Uint128 lo = std::max(from, hi / 2);
    const Uint128 middle = lo + (hi - lo) / 2;
    // A census's blocks are laid out from its end.
    Uint128 start = known.census ? from : IsDescent(scope.engine) ? lo : middle;
    while (known.census && question.LayOut(start, known).hi <= middle) {
      start = question.LayOut(start, known).hi;
    }
    if (!known.has_gap) known.frontier = start;
    known.stairs = {records.begin(),
                    std::ranges::lower_bound(records, known.frontier, {}, &ScoredStart::n)};
    Plan plan = question.LayOut(start, known);
    question.CompletePlan(plan, known);
    stretches_.push_back({lo, YardstickRate(plan) / question.CoveredShare()});
    hi = lo;
  }
  stretches_.push_back({0, stretches_.empty() ? 1 : kRateBelow * stretches_.back().rate});
}

double Forecast::RateAt(Uint128 n) const {
  return std::ranges::find_if(stretches_, [&](const Stretch& part) { return part.lo <= n; })->rate;
}

double Forecast::SecondsFor(Uint128 lo, Uint128 hi) const {
  double seconds = 0;
  for (const Stretch& stretch : stretches_) {
    const Uint128 start = std::max(lo, stretch.lo);
    if (start >= hi) continue;
    seconds += static_cast<double>(hi - start) / stretch.rate;
    hi = start;
  }
  return seconds;
}

}  // namespace hailstone::collatz
