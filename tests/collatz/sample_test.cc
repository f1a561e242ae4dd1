// The hash that halves witnesses. Ledgers and evidence depend on it, and so do the counts'
// verdicts.
#include "common/collatz/sample.h"

#include <gmock/gmock.h>

#include <cmath>
#include <vector>

namespace hailstone::collatz {
namespace {

std::vector<uint32_t> SampledOffsets(Uint128 base, uint32_t delay, uint32_t halvings) {
  std::vector<uint32_t> offsets;
  for (uint32_t i = 0; i < 200'000; ++i) {
    if (IsSampled(base + i, delay, halvings)) offsets.push_back(i);
  }
  return offsets;
}

// The values are the checker's.
TEST(Sample, NeverChanges) {
  using testing::ElementsAre;
  EXPECT_THAT(SampledOffsets(Uint128{1} << 40, 200, 17), ElementsAre(32934, 83486, 97410, 115294));
  EXPECT_THAT(SampledOffsets(Uint128{1} << 40, 200, 18), ElementsAre(83486));
  EXPECT_THAT(SampledOffsets(Uint128{1} << 100, 3000, 17), ElementsAre(6733, 101691, 137693));
}

// A task's starts are progressions, with few delays between them.
TEST(Sample, FollowsPoissonsLawOnProgressionsOfEveryStride) {
  constexpr int kStrides = 84;
  constexpr int kStarts = 1 << 18;
  for (const uint32_t halvings : {4, 12}) {
    const double mean = std::ldexp(kStarts, -static_cast<int>(halvings));
    double squares = 0;
    for (int k = 0; k < kStrides; ++k) {
      int kept = 0;
      for (Uint128 i = 1; i <= kStarts; ++i) kept += IsSampled(9 * i << k, 300, halvings) ? 1 : 0;
      EXPECT_NEAR(kept, mean, 4.5 * std::sqrt(mean)) << k;
      squares += (kept - mean) * (kept - mean) / mean;
    }
    EXPECT_NEAR(squares / kStrides, 1, 0.5) << halvings;
  }
}

TEST(Sample, TellsNothingOfAStartWithAnotherDelay) {
  int both = 0;
  for (Uint128 n = 1; n <= 1 << 20; ++n)
    both += IsSampled(n, 300, 5) && IsSampled(n, 301, 5) ? 1 : 0;
  EXPECT_NEAR(both, 1024, 150);
}

}  // namespace
}  // namespace hailstone::collatz
