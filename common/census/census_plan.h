// Cuts a census into blocks.
#pragma once

#include <vector>

#include "common/census/census.h"

namespace hailstone::collatz {

// The block from `lo` of a census to `end`, with its geometry and engine. Blocks are an octave
// or two long, since a long block takes a large k, and the curve's bound does not weaken along it.
Plan LayOutCensusBlock(const Census& census, Uint128 lo, Uint128 end);

// Says what the block must report. No block waits for the walk, so its staircase is a guess from
// above, made from `starts` whose delays are known. The census's own records test it later, and one
// that beats it has the block searched again.
void CompleteCensusPlan(const Census& census, std::vector<Stair> starts, Plan& plan);

// Whether the plan reports every root that the census needs of its block.
bool FindsRoots(const Census& census, const Plan& plan);

}  // namespace hailstone::collatz
