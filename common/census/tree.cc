// Only a value that is 2 (mod 3), a fork, has two values before it. So the walk goes from fork to
// fork: to 4z, and to p = (2z - 1)/3 or 2p, whichever is one. Whether a fork is kept is a coin's
// toss, so the inner loop has no branch, and it takes many forks at once, which overlap in the CPU.
#include "common/census/tree.h"

#include <array>
#include <bit>

#include "common/collatz/walk.h"

namespace hailstone::collatz {
namespace {

constexpr size_t kForksAtOnce = 64;
constexpr uint64_t kForksBetweenQuestions = 1 << 16;
constexpr Uint128 kInverseOfThree = ~Uint128{0} / 3 * 2 + 1;

// Takes the steps from a value too wide for 128 bits, none of which is in any band.
void ComeDown(Stair& at, uint32_t odd_step_delay, uint32_t& gap) {
  mpz_class big = ToBig(at.n);
  do {
    const bool odd = mpz_odd_p(big.get_mpz_t()) != 0;
    if (odd) big = 3 * big + 1;
    big >>= 1;
    at.delay -= odd ? odd_step_delay : 1;
    ++gap;
  } while (mpz_sizeinbase(big.get_mpz_t(), 2) > 126);
  at.n = Uint128{mpz_getlimbn(big.get_mpz_t(), 1)} << 64 | mpz_getlimbn(big.get_mpz_t(), 0);
}

// A long runner's path passes 8, and nothing else leads to the values after it. So it may end
// there, which keeps the walk off the cycle.
void AddBases(const Band& band, Stair at, std::set<Branch>& bases) {
  Stair last = at;
  uint32_t gap = 0;
  while (at.n != 8) {
    if (at.n >> 126 != 0) ComeDown(at, band.odd_step_delay(), gap);
    const bool odd = (at.n & 1) != 0;
    at = {(odd ? 3 * at.n + 1 : at.n) / 2, at.delay - (odd ? band.odd_step_delay() : 1)};
    if (!band.Holds(at)) {
      ++gap;
      continue;
    }
    if (gap >= kFlyerSteps) bases.insert({last.n, last.delay});
    last = at;
    gap = 0;
  }
  bases.insert({last.n, last.delay});
}

uint32_t ResidueOf(Uint128 value) {
  constexpr uint64_t kLimb = uint64_t{1} << 48;
  constexpr uint64_t kWeight = kLimb % Band::kModulus;
  const uint64_t folded = static_cast<uint64_t>(value) % kLimb +
                          static_cast<uint64_t>(value >> 48) % kLimb * kWeight +
                          static_cast<uint64_t>(value >> 96) * (kWeight * kWeight % Band::kModulus);
  return folded % Band::kModulus;
}

struct Fork {
  Uint128 value;
  double size;
  uint32_t delay;
  uint16_t residue;
  uint16_t gap;
};

using Forks = std::array<Fork, kForksAtOnce>;

uint32_t GapAt(double size, const Band::Level& level, uint32_t gap_after) {
  return (gap_after + 1) & -static_cast<uint32_t>(size >= level.band);
}

class BackwardWalk {
 public:
  BackwardWalk(const Band& band, const std::function<void(const Stair&)>& found)
      : band_(band), found_(found) {}

  bool done() const { return depth_ == 0; }

  void Push(Branch branch) {
    if (branch.value % 3 == 0) return NoteDoubles({branch.value, branch.delay});
    if (branch.value % 3 == 1) {
      Note({branch.value, branch.delay});
      branch.value *= 2;
      branch.gap = GapAt(static_cast<double>(branch.value), *band_.At(++branch.delay), branch.gap);
      if (branch.gap >= kFlyerSteps) return;
    }
    MakeRoom();
    stack_[depth_++] = {branch.value, static_cast<double>(branch.value), branch.delay,
                        static_cast<uint16_t>(ResidueOf(branch.value)),
                        static_cast<uint16_t>(branch.gap)};
  }

  // Returns how many forks it took.
  size_t TakeForks() {
    const size_t count = std::min(depth_, kForksAtOnce);
    depth_ -= count;
    const uint32_t odd_step_delay = band_.odd_step_delay();
    uint64_t quadruples_kept = 0;
    uint64_t odd_sides_kept = 0;
    for (size_t i = count; i-- > 0;) {
      const Fork& fork = stack_[depth_ + i];
      const Band::Level* level = band_.At(fork.delay);
      if (fork.size < 2 * level[2].doubled) [[unlikely]] {
        NoteAround(fork);
      }
      quadruples_kept += quadruples_kept + Quadruple(fork, level, quadruples_[i]);
      odd_sides_kept += odd_sides_kept + OddSide(fork, level + odd_step_delay,
                                                 fork.delay + odd_step_delay, odd_sides_[i]);
    }
    MakeRoom();
    Keep(quadruples_, quadruples_kept);
    Keep(odd_sides_, odd_sides_kept);
    return count;
  }

  std::vector<Branch> Remaining() const {
    std::vector<Branch> branches;
    branches.reserve(depth_);
    for (const Fork& fork : std::span(stack_).first(depth_)) {
      branches.push_back({fork.value, fork.delay, fork.gap});
    }
    return branches;
  }

 private:
  void MakeRoom() {
    if (stack_.size() <= depth_ + 2 * kForksAtOnce) stack_.resize(2 * depth_ + 4 * kForksAtOnce);
  }

  void Keep(const Forks& forks, uint64_t kept) {
    Fork* top = stack_.data() + depth_;
    for (; kept != 0; kept &= kept - 1) *top++ = forks[std::countr_zero(kept)];
    depth_ = top - stack_.data();
  }

  // These two make the next fork, and give 1 if it is to be kept.
  uint64_t Quadruple(const Fork& fork, const Band::Level* level, Fork& next) const {
    const double size = 4 * fork.size;
    const uint32_t gap = GapAt(size, level[2], GapAt(2 * fork.size, level[1], fork.gap));
    const uint32_t residue = 4U * fork.residue % Band::kModulus;
    next = {4 * fork.value, size, fork.delay + 2, static_cast<uint16_t>(residue),
            static_cast<uint16_t>(gap)};
    return static_cast<uint64_t>(band_.MayReturn(size, residue, gap, level[2]));
  }

  // `level` and `delay` are p's.
  uint64_t OddSide(const Fork& fork, const Band::Level* level, uint32_t delay, Fork& next) const {
    const uint32_t ninth = fork.residue % 9U;
    const auto doubles = static_cast<uint32_t>(ninth == 2);
    const Uint128 odd = (2 * fork.value - 1) * kInverseOfThree;
    const Uint128 value = odd + (odd & -Uint128{doubles});
    const double odd_size = (2 * fork.size - 1) * (1.0 / 3);
    const double size = odd_size * (1 + doubles);
    // Without a doubling, this looks at p twice and counts it once.
    const uint32_t gap =
        GapAt(size, level[doubles], GapAt(odd_size, *level, fork.gap) + doubles - 1);
    const uint32_t residue = ResidueOf(value);
    next = {value, size, delay + doubles, static_cast<uint16_t>(residue),
            static_cast<uint16_t>(gap)};
    return (static_cast<uint64_t>(ninth != 5) &
            static_cast<uint64_t>(band_.MayReturn(size, residue, gap, level[doubles])));
  }

  void Note(const Stair& start) const {
    if (band_.IsLongRunner(start)) found_(start);
  }

  void NoteDoubles(Stair start) const {
    for (; static_cast<double>(start.n) < band_.At(start.delay)->doubled; start.n *= 2) {
      Note(start);
      ++start.delay;
    }
  }

  // The fork, and the values before it that are none.
  [[gnu::noinline]] void NoteAround(const Fork& fork) const {
    Note({fork.value, fork.delay});
    Note({2 * fork.value, fork.delay + 1});
    const Stair odd{(2 * fork.value - 1) * kInverseOfThree, fork.delay + band_.odd_step_delay()};
    if (fork.residue % 9 == 2) Note(odd);
    if (fork.residue % 9 == 5) NoteDoubles(odd);
  }

  const Band& band_;
  const std::function<void(const Stair&)>& found_;
  std::vector<Fork> stack_;
  size_t depth_ = 0;
  Forks quadruples_{};
  Forks odd_sides_{};
};

}  // namespace

std::set<Branch> BasesOf(const Band& band, std::span<const Stair> starts) {
  std::set<Branch> bases;
  for (const Stair& start : starts) {
    if (band.IsLongRunner(start)) AddBases(band, start, bases);
  }
  return bases;
}

SmallStarts::SmallStarts(const Band& band) {
  std::vector<uint16_t> delays(static_cast<size_t>(band.census().curve.Floor()));
  least.Add({1, 0});
  for (uint64_t n = 2; n < delays.size(); ++n) {
    uint32_t delay = 0;
    uint64_t value = n;
    while (value >= n) {
      delay += value % 2 == 1 ? band.odd_step_delay() : 1;
      value = (value % 2 == 1 ? 3 * value + 1 : value) / 2;
    }
    delays[n] = delay + delays[value];
    least.Add({n, delays[n]});
    if (band.IsLongRunner({n, delays[n]})) AddBases(band, {n, delays[n]}, bases);
  }
}

void WalkBackward(const Band& band, std::vector<Branch>& branches,
                  const std::function<bool(uint64_t)>& goes_on,
                  const std::function<void(const Stair&)>& found) {
  BackwardWalk walk(band, found);
  for (const Branch& branch : branches) walk.Push(branch);
  uint64_t forks = 0;
  do {
    for (const uint64_t next = forks + kForksBetweenQuestions; forks < next && !walk.done();) {
      forks += walk.TakeForks();
    }
  } while (goes_on(forks) && !walk.done());
  branches = walk.Remaining();
}

}  // namespace hailstone::collatz
