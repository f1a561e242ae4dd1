// The three rules as an automaton over a path's steps, and what it does to a share of all paths.
// Every rule version is built on this, so it is frozen with them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace hailstone::collatz {

// What the rules remember of a path. A run of odd steps is doomed if two halvings after it would
// put the start out.
enum Phase : uint8_t {
  kNoOddStepYet,
  kInRun,
  kInDoomedRun,
  kHalvedOnce,
  kDoomedAndHalvedOnce,
  kHalvedEvenTimes,
  kHalvedOddTimes,
  kOut,
};

// The phase after step s, which brought the count of odd steps to c.
inline Phase NextPhase(const std::vector<uint32_t>& need, Phase phase, bool odd, uint32_t s,
                       uint32_t c) {
  static constexpr std::array<Phase, kOut> kAfterHalving = {
      kNoOddStepYet, kHalvedOnce,     kDoomedAndHalvedOnce, kHalvedEvenTimes,
      kOut,          kHalvedOddTimes, kHalvedEvenTimes};
  if (c < need[s]) return kOut;
  if (odd) {
    if (phase == kInRun || phase == kInDoomedRun) return phase;
    return c - 1 < need[s] ? kInDoomedRun : kInRun;
  }
  const Phase next = kAfterHalving[phase];
  return next == kHalvedEvenTimes && c - 1 < need[s - 1] ? kOut : next;
}

// Whether rules 2 and 3 apply, which put a start out for meeting the path of a smaller one.
enum class Merges { kPutOut, kIgnored };

inline Phase NextPhase(const std::vector<uint32_t>& need, Merges merges, Phase phase, bool odd,
                       uint32_t s, uint32_t c) {
  const Phase next = NextPhase(need, phase, odd, s, c);
  // Either of the two fires after an even number of halvings.
  return next == kOut && merges == Merges::kIgnored && c >= need[s] ? kHalvedEvenTimes : next;
}

// Of the paths with some count of odd steps.
using PhaseShares = std::array<double, kOut + 1>;

inline double AfterOddStep(const PhaseShares& row) { return row[kInRun] + row[kInDoomedRun]; }

// Two paths can meet only at a value that is 2 (mod 3): one comes by an odd step, and the other by
// an even number of halvings. After (s, c) there are 3^c/2^s values for each start, so the share of
// those that an odd step has reached is the chance that the other path merges.
inline double ChanceOfMerging(double after_odd_step, uint32_t s, uint32_t c) {
  // A flyer is followed however far it falls, and a double holds less than 2^1024.
  const double bits_fallen = std::min(s - c * std::log2(3.0), 1000.0);
  return std::min(3 * after_odd_step * std::exp2(bits_fallen), 1.0);
}

// Returns the loss.
inline double MergePaths(PhaseShares& row, double chance) {
  const double merged = row[kHalvedEvenTimes] * chance;
  row[kHalvedEvenTimes] -= merged;
  return merged;
}

}  // namespace hailstone::collatz
