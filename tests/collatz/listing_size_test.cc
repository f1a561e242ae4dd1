#include "common/collatz/listing_size.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "tests/collatz/oracle.h"

namespace hailstone::collatz {
namespace {

void ExpectListingNear(double count, double factor, Uint128 from, Uint128 width, uint32_t min_delay,
                       Steps steps = Steps::kStandard) {
  SCOPED_TRACE(ToDecimal(from) + " with delay " + std::to_string(min_delay));
  const double estimate = EstimateListingSize(from, from + width, steps, min_delay);
  EXPECT_LE(estimate, count * factor);
  EXPECT_GE(estimate, count / factor);
}

TEST(ListingSize, IsExactForAShortRange) {
  for (const Uint128 from : {Uint128{1}, kStartLimit - 2000}) {
    const uint32_t min_delay = NaiveDelays(from + 26).shortcut;
    int count = 0;
    for (Uint128 n = from; n < from + 2000; ++n) count += NaiveDelays(n).shortcut >= min_delay;
    ExpectListingNear(count, 1, from, 2000, min_delay, Steps::kShortcut);
  }
  EXPECT_EQ(EstimateListingSize(5, 5, Steps::kStandard, 0), 0);
  EXPECT_EQ(EstimateListingSize(1, kStartLimit, Steps::kStandard, 0), 0x1p96);
}

TEST(ListingSize, MatchesAFullCountOverManyOctaves) {
  constexpr uint32_t kEnd = 1 << 23;
  for (const Steps steps : {Steps::kStandard, Steps::kShortcut}) {
    std::vector<uint16_t> delays(kEnd);
    for (uint32_t n = 2; n < kEnd; ++n) {
      uint64_t x = n;
      for (; x >= n; x = x % 2 == 1 ? (3 * x + 1) / 2 : x / 2) {
        delays[n] += steps == Steps::kStandard ? 1 + x % 2 : 1;
      }
      delays[n] += delays[x];
    }
    // The sample sees the first listing, and not the second.
    for (const uint32_t rank : {500'000, 3000}) {
      std::ranges::nth_element(delays, delays.end() - rank);
      const uint32_t least = *(delays.end() - rank);
      const auto count = std::ranges::count_if(delays, [&](uint32_t d) { return d >= least; });
      ExpectListingNear(static_cast<double>(count), rank > 3000 ? 1.1 : 2, 1, kEnd - 1, least,
                        steps);
    }
  }
}

// Far out, neighbours merge and share their delays, so ranges of like size differ widely.
TEST(ListingSize, FollowsTheRangeItself) {
  constexpr uint32_t kWidth = 1'000'000'000;
  constexpr int kDraws = 4000;
  const Uint128 septillion = *FromDecimal("1000000000000000000000000");
  std::mt19937_64 random(1);
  int hits = 0;
  for (int i = 0; i < kDraws; ++i) {
    hits += NaiveDelays(septillion + random() % kWidth).standard >= 950;
  }
  ExpectListingNear(1.0 * hits / kDraws * kWidth, 1.3, septillion, kWidth, 950);
  EXPECT_LT(EstimateListingSize(10 * septillion, 10 * septillion + kWidth, Steps::kStandard, 900),
            1e6);
}

// The counts come from following 20 to 60 million random starts of each range.
TEST(ListingSize, IsRightWhereItsOwnSampleSeesNothing) {
  const auto near = [](double value) { return static_cast<Uint128>(value); };
  ExpectListingNear(4.2e6, 1.5, 1, near(1e12), 867);
  ExpectListingNear(3.3e9, 1.5, 1, near(1e16), 1148);
  ExpectListingNear(9e6, 1.5, near(1e20), near(1e11), 1080);
  ExpectListingNear(1.9e7, 1.5, near(1e25), near(1e12), 1200);
  ExpectListingNear(1.4e6, 1.5, near(7e28), near(1e12), 1342);
  ExpectListingNear(3e22, 1.5, near(4e28), near(3e28), 1579);
}

TEST(ListingSize, IsSmallAtTheRarityOfRecords) {
  const auto below = [](double to, uint32_t min_delay) {
    return EstimateListingSize(1, static_cast<Uint128>(to), Steps::kStandard, min_delay);
  };
  EXPECT_LT(below(1e16, 1700), 1e5);
  EXPECT_LT(below(7.58e15, 1958), 100);  // The record 7579309213675935 has that delay.
  EXPECT_EQ(below(0x1p96, kDefaultStepBudget), 0);
}

}  // namespace
}  // namespace hailstone::collatz
