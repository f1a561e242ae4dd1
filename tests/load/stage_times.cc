// Usage: stage_times delay|class
//
// For each stage of a census with no end, up to 2^80: what its plans take on the yardstick, with no
// device. The pace is the stage's new numbers for each of its seconds, as a share of its own rate.
// The worst slowing is the most by which any block is slower than the one before it.

#include <cmath>
#include <cstdio>
#include <string_view>
#include <utility>

#include "common/census/census_plan.h"
#include "common/census/curve_choice.h"
#include "common/collatz/plan_cost.h"

namespace hailstone::collatz {
namespace {

void PrintStage(Uint128 from, Uint128 end, bool seeks_classes) {
  const Census census = ChooseCensus({.curve = {}, .reach = end}, seeks_classes);
  const std::vector<Stair> records = RecordsAmong(FindExamples(census.steps, end, {}).Below());
  const double walk = EstimateForks(census) / kYardstickForksPerSecond;
  double seconds = walk;
  double worst_slowing = 0;  // Of a block's rate, against the one before it.
  double rate = 0;
  for (Uint128 lo = 1; lo < end;) {
    Plan plan = LayOutCensusBlock(census, lo, end);
    CompleteCensusPlan(census, records, plan);
    const double before = std::exchange(rate, YardstickRate(plan));
    seconds += static_cast<double>(plan.hi - lo) / rate;
    // A block that takes under a second is no outlier.
    if (YardstickSeconds(plan) > 1) worst_slowing = std::max(worst_slowing, before / rate);
    lo = plan.hi;
  }
  std::printf(
      "2^%.0f  K %2u  %9.3g s  walk %2.0f%%  %.2e a second  pace %.0f%%  worst slowing %.2f\n",
      std::log2(static_cast<double>(end)), census.ceiling_height, seconds, 100 * walk / seconds,
      static_cast<double>(end) / seconds,
      100 * static_cast<double>(end - from) / static_cast<double>(end), worst_slowing);
}

}  // namespace
}  // namespace hailstone::collatz

int main(int argc, char** argv) {
  using namespace hailstone::collatz;
  const bool seeks_classes = argc > 1 && std::string_view(argv[1]) == "class";
  for (hailstone::Uint128 reached = 1; reached < kLongestStage;) {
    const hailstone::Uint128 end = StageEnd(reached, hailstone::kStartLimit, {});
    PrintStage(reached, end, seeks_classes);
    reached = end;
  }
}
