// One step of the backward walk. Only a value that is 2 (mod 3), a fork, has two values before it.
// So the walk goes from fork to fork: to 4z, and to p = (2z - 1)/3 or 2p, whichever is one.
// kernels/collatz/walk.cl takes the same step, bit for bit. No sum here has a rounded product in
// it, so a compiler that fuses the two changes nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "common/census/band.h"

namespace hailstone::collatz {

inline constexpr Uint128 kInverseOfThree = ~Uint128{0} / 3 * 2 + 1;

// A value whose ancestors are still to be walked.
struct Branch {
  Uint128 value = 0;
  uint32_t delay = 0;
  uint32_t gap = 0;  // How many values in a row are outside the band, from this one forward.

  auto operator<=>(const Branch&) const = default;
};

using Found = std::function<void(const Stair&)>;

// The starts that a walk looks for: those below a bound for each delay.
class Sought {
 public:
  // The last bound serves every later delay.
  Sought(std::vector<Uint128> bounds, uint32_t odd_step_delay);
  // The band's long runners.
  explicit Sought(const Band& band);

  const std::vector<Uint128>& bounds() const { return bounds_; }
  bool Holds(const Stair& start) const { return start.n < bounds_[Place(start.delay)]; }
  // NoteAround finds nothing at a fork of this delay unless it is smaller.
  float Nearby(uint32_t delay) const { return nearby_[Place(delay)]; }

  // Looks at the fork, and at the values before it that are none.
  void NoteAround(const Branch& fork, const Found& found) const;
  // Looks at a multiple of 3, and at its doubles.
  void NoteDoubles(Stair start, const Found& found) const;

 private:
  size_t Place(uint32_t delay) const { return std::min<size_t>(delay, bounds_.size() - 1); }

  std::vector<Uint128> bounds_;
  uint32_t odd_step_delay_;
  std::vector<Uint128> doubled_;  // Of a value that is sought, or that doubling makes so.
  std::vector<float> nearby_;
};

inline float SizeOf(Uint128 value) {
  float size = 0;
  for (int shift = 96; shift >= 0; shift -= 32) {
    size = size * 0x1p32F + static_cast<float>(static_cast<uint32_t>(value >> shift));
  }
  return size;
}

inline uint32_t GapAt(float size, const Band::Level& level, uint32_t gap_after) {
  return (gap_after + 1) & -static_cast<uint32_t>(size >= level.edge);
}

// Makes the two forks before one of that size, and says whether each is to be walked.
inline std::pair<bool, bool> ForksBefore(const Band& band, const Branch& fork, float size,
                                         Branch& quadruple, Branch& odd_side) {
  // One more digit than the tables need, since an odd step back costs one.
  constexpr uint64_t kModulus = uint64_t{3} * Band::kModulus;
  constexpr uint64_t kLimb = uint64_t{1} << 48;
  constexpr uint64_t kWeight = kLimb % kModulus;
  const uint32_t residue =
      (static_cast<uint64_t>(fork.value) % kLimb +
       static_cast<uint64_t>(fork.value >> 48) % kLimb * kWeight +
       static_cast<uint64_t>(fork.value >> 96) * (kWeight * kWeight % kModulus)) %
      kModulus;
  const Band::Level* level = band.At(fork.delay);
  quadruple = {4 * fork.value, fork.delay + 2,
               GapAt(4 * size, level[2], GapAt(2 * size, level[1], fork.gap))};
  const bool keeps_quadruple =
      band.MayReturn(4 * size - 256, 4 * residue % Band::kModulus, quadruple.gap, level[2]);

  constexpr float kThird = 1.0F / 3;
  const auto doubles = static_cast<uint32_t>(residue % 9 == 2);
  const auto scale = static_cast<float>(1 + doubles);
  const Uint128 odd = (2 * fork.value - 1) * kInverseOfThree;
  const float odd_size = (2 * size - 1) * kThird;
  level += band.odd_step_delay();
  // Without a doubling, this looks at p twice and counts it once.
  odd_side = {
      odd + (odd & -Uint128{doubles}), fork.delay + band.odd_step_delay() + doubles,
      GapAt(scale * odd_size, level[doubles], GapAt(odd_size, *level, fork.gap) + doubles - 1)};
  const bool returns = band.MayReturn((2 * scale * size - (768 + scale)) * kThird,
                                      ((2 * residue - 1) / 3 << doubles) % Band::kModulus,
                                      odd_side.gap, level[doubles]);
  return {keeps_quadruple, (static_cast<int>(residue % 9 != 5) & static_cast<int>(returns)) != 0};
}

// The first fork back from each branch, if it has one.
std::vector<Branch> FirstForks(const Band& band, const Sought& sought,
                               std::span<const Branch> branches, const Found& found);

// What a walk has taken. Both add up in any order.
struct ForkSum {
  uint64_t count = 0;
  uint32_t checksum = 0;

  bool operator==(const ForkSum&) const = default;
};

// Walks depth first from the last of `forks`, but only those that `takes`, and leaves the others in
// `forks`. More lies before the odd side, so the stack stays short unless a walk that `spreads`
// takes that first.
ForkSum WalkSome(const Band& band, const Sought& sought, std::vector<Branch>& forks,
                 const std::function<bool(const Branch&)>& takes, const Found& found,
                 bool spreads = false);

}  // namespace hailstone::collatz
