// Cuts a census into blocks.
#pragma once

#include <vector>

#include "common/census/census.h"

namespace hailstone::collatz {

// The block from `lo` of a census to `end`, with its geometry and engine. Blocks are about an
// octave long, since a long block takes a large k, and the curve's bound does not weaken along it.
Plan LayOutCensusBlock(const Census& census, Uint128 lo, Uint128 end);

// Says what the block must report. `records` are those known below it, and are all that there are
// below `settled_to`. From there on the plan's staircase is a guess from above, so that no block
// waits for the walk. A record that beats it has the block searched again.
void CompleteCensusPlan(const Census& census, const std::vector<Stair>& records, Uint128 settled_to,
                        Plan& plan);

// Whether the plan reports every root that the census needs of its block.
bool FindsRoots(const Census& census, const Plan& plan);

}  // namespace hailstone::collatz
