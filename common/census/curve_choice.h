// Chooses a census's curve and ceiling. They decide its speed and never its answer: the curve runs
// under starts that are known to exist, and the census checks that afterwards from its own results.
#pragma once

#include <cstdint>

#include "common/census/census.h"

namespace hailstone::collatz {

// Tests change these, to work on a small scale and to show that no answer depends on them.
struct CurveOptions {
  uint32_t floor_bits = 20;
  bool uses_published = true;   // Whether the hunt for examples starts from the published records.
  uint32_t ceiling_height = 0;  // 0 chooses it.
  uint32_t lift = 0;            // Added to the knots, which makes the curve too high.
  double least_staged_forks = 3e8;  // A shorter walk has no lesser one before it.
  uint32_t first_stage_bits = 36;
  uint32_t short_stage_bits = 48;  // Up to here stages take a GPU seconds, and grow faster.
};

// Starts below the reach that are known to exist. They shape the curve and the blocks' staircases,
// and a census that lacks one has lost work. They are never roots, and never an answer.
LeastStarts FindExamples(Steps steps, Uint128 reach, const CurveOptions& options);

// Continues the curve of `kept`, which may have no knots, up to its reach. The ceiling is no lower
// than it was. It takes about a tenth of a second.
Census ChooseCensus(Census kept, bool seeks_classes, const CurveOptions& options = {});

// A census that ends beyond this goes in stages.
inline constexpr Uint128 kLongestStage = Uint128{1} << 80;

// Where the next stage of a search to `end` should end, once it has blocks up to `reached`.
Uint128 StageEnd(Uint128 reached, Uint128 end, const CurveOptions& options);

// A walk settles nothing until it is nearly done. So a long one is preceded by walks of a lesser
// reach, each a sixteenth as long as the next. Gives the reach of the first that serves `end`.
Uint128 WalkReachFor(const Census& census, Uint128 end, const CurveOptions& options);

// Roughly how many forks the walk will take.
double EstimateForks(const Census& census);

// What a fresh census takes on the yardstick, by a power law; and the forks that it may spend.
double RoughCensusSeconds(Uint128 reach);
double AffordableForks(Uint128 reach);

}  // namespace hailstone::collatz
