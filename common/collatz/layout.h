// Cuts a search into blocks and tasks.
#pragma once

#include "common/collatz/plan.h"
#include "hailstone/v1/collatz.pb.h"

namespace hailstone::collatz {

// The block that starts at `lo` and ends at `limit` or before, 1 ≤ lo < limit ≤ 2^96. Fills in
// geometry, block, lo, hi, engine, k2 and delta_n. The engine is the exhaustive one, whatever was
// asked, while a staircase that reaches lo/2 would not pass the floor.
Plan LayOutBlock(Uint128 lo, Uint128 limit, Engine engine);

// The same for all of [lo, hi), unless that is very short for its size.
Plan LayOutRange(Uint128 lo, Uint128 hi, Engine engine);

// Below this, an octave takes less time than its lease's round trips.
inline constexpr Uint128 kFirstDescentOctave = Uint128{1} << 34;

// A block of the path or the glide engine. It is about an octave, or three low ones, unless the
// score to beat is so low that many starts would: then a short block soon finds a higher one.
Plan LayOutDescentBlock(Uint128 lo, Uint128 limit, Engine engine, const mpz_class& to_beat);

// Completes such a plan, to look for scores above `to_beat`.
void CompleteDescentPlan(Steps steps, const mpz_class& to_beat, Plan& plan);

// Rows share a column about this many at a time. More would make the columns cheaper, and the
// pairs dearer.
inline constexpr double kRowsPerColumn = 400;

// In a shorter block, a few batches hold all rows, and they share their columns anyway.
inline constexpr double kLeastSlicedNumbers = 0x1p32;

// Makes a complete plan's tasks slices. It lowers k if the join's lists would not fit a small card.
void CutIntoSlices(Plan& plan);

// Settles the tasks of a complete plan. They are slices if the block is long and its rules leave
// few starts. They are shorter where the rules prune little, such as far above the known records,
// since only whole tasks are reported.
void CutIntoTasks(Plan& plan, double least_sliced_numbers = kLeastSlicedNumbers);

// All the work of a search that ends past `past` lists witnesses. A shorter one is over in seconds,
// and its blocks list them only if at most `per_block` starts outlive the rules.
struct WitnessLimits {
  double per_block = 200;
  Uint128 past = Uint128{1} << 40;
};

bool ListsWitnesses(const Plan& plan, Uint128 search_end, const WitnessLimits& limits);

// A block as Knockel's program runs it. That program leaves out A = 0, so block 0 starts at 2^k.
Plan PlanTask(const v1::TaskSelection& selection, Uint128 block);

absl::Status ValidateSelection(const v1::TaskSelection& selection);

}  // namespace hailstone::collatz
