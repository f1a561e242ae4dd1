// The random numbers and the digest that all benchmark jobs share. kernels/common/draws.cl is the
// device's copy.
#pragma once

#include <cstdint>

namespace hailstone::benchmark {

inline constexpr uint64_t kGoldenGamma = 0x9E3779B97F4A7C15;

// SplitMix64's output function. It is one to one, so a stream never repeats a draw.
constexpr uint64_t Mix(uint64_t z) {
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
}

class Stream {
 public:
  constexpr Stream(uint64_t seed, uint64_t number) : key_(Mix(Mix(seed) + number)) {}

  constexpr uint64_t Draw(uint64_t i) const { return Mix(key_ + (i + 1) * kGoldenGamma); }

  // Both ends are included.
  constexpr int64_t Between(int64_t low, int64_t high, uint64_t i) const {
    return low + static_cast<int64_t>(Draw(i) % static_cast<uint64_t>(high - low + 1));
  }

  constexpr uint64_t key() const { return key_; }

 private:
  uint64_t key_;
};

// Of a sequence of integers; their order counts.
class Digest {
 public:
  constexpr void Add(uint64_t word) { sum_ += Mix(word + ++count_ * kGoldenGamma); }
  constexpr uint64_t value() const { return sum_; }

 private:
  uint64_t count_ = 0;
  uint64_t sum_ = 0;
};

}  // namespace hailstone::benchmark
