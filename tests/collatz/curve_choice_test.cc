#include "common/census/curve_choice.h"

#include "common/big.h"
#include "common/census/census_plan.h"
#include "common/census/hunt.h"
#include "common/collatz/layout.h"
#include "common/collatz/published.h"
#include "common/collatz/walk.h"
#include "tests/collatz/oracle.h"
#include "tests/collatz/random_plans.h"
#include "tests/support/status_checks.h"

namespace hailstone::collatz {
namespace {

LeastStarts PublishedLeast() {
  LeastStarts least;
  for (const Stair& record : PublishedClassRecords(Steps::kStandard).stairs) least.Add(record);
  return least;
}

TEST(Curve, LogarithmsAreBoundedFromBothSides) {
  RandomPlans random(1);
  std::vector<Uint128> numbers = {1, 3, 1024, 1023, kStartLimit - 1};
  for (const uint32_t shift : {0, 40})
    numbers.push_back(Uint128{random.Between(1, 1 << 30)} << shift);
  for (const Uint128 x : numbers) {
    // x^(2^20) has that many bits, less one. Rounded down at each squaring, it loses far less.
    mpf_class power(ToBig(x), 256);
    for (int64_t scale = 1; scale < kTicksPerBit; scale *= 2) power *= power;
    mp_exp_t bits = 0;
    mpf_get_d_2exp(&bits, power.get_mpf_t());
    EXPECT_LE(LogBelow(x), bits - 1) << ToDecimal(x);
    EXPECT_GE(LogAbove(x), bits) << ToDecimal(x);
  }
}

TEST(CurveChoice, PassesUnderThePublishedRecordsAndPlansValidBlocks) {
  for (const char* end : {"2", "1048577", "63728128", "100000000000", "46500000000000000000"}) {
    for (const bool seeks_classes : {false, true}) {
      const Uint128 to = *FromDecimal(end);
      const Census census = ChooseCensus({.curve = {}, .reach = to}, seeks_classes);
      Must(ValidateCurve(census.curve, to));
      EXPECT_EQ(FindTooHigh(census.curve, seeks_classes, PublishedLeast(), to), std::nullopt)
          << end;
      for (Uint128 lo = 1; lo < to;) {
        Plan plan = LayOutCensusBlock(census, lo, to);
        CompleteCensusPlan(census, AsStairs(PublishedStarts(DelayIn(census.steps))), plan);
        Must(ValidatePlan(plan));
        ASSERT_TRUE(plan.lo == lo && plan.hi <= to && FindsRoots(census, plan)) << Describe(plan);
        lo = plan.hi;
      }
    }
  }
}

TEST(CurveChoice, OneStepHigherIsTooHigh) {
  const Uint128 end = Uint128{1} << 50;
  for (const bool seeks_classes : {false, true}) {
    const Census census = ChooseCensus({.curve = {}, .reach = end}, seeks_classes, {.lift = 1});
    EXPECT_NE(FindTooHigh(census.curve, seeks_classes, PublishedLeast(), end), std::nullopt);
  }
}

TEST(CurveChoice, AContinuedCurveKeepsItsKnotsUpToTheLimit) {
  Census census{.curve = {}};
  for (const int bits : {36, 48, 66, 80, 96}) {
    const Census before = census;
    census.reach = Uint128{1} << bits;
    census = ChooseCensus(census, /*seeks_classes=*/true);
    Must(ValidateCurve(census.curve, census.reach));
    EXPECT_TRUE(census.curve.StartsWith(before.curve));
    EXPECT_GE(census.ceiling_height, before.ceiling_height);
  }
}

TEST(Hunt, IsExactWhileItKeepsEveryValue) {
  for (const Steps steps : {Steps::kStandard, Steps::kShortcut}) {
    LeastStarts expected;
    for (Uint128 n = 1; n < 300; ++n) expected.Add({n, NaiveDelays(n).In(steps)});
    EXPECT_TRUE(Hunt(steps, 300, 4096, {}).Below() == expected.Below());
  }
}

TEST(Hunt, GoesBeyondItsExamples) {
  const LeastStarts found = Hunt(Steps::kStandard, Uint128{1} << 66, 1024, PublishedClassStarts());
  EXPECT_EQ(ToDecimal(found.Of(2480)), "46645791847966786687");
  for (const Stair& start : found.Below()) ASSERT_EQ(start.delay, NaiveDelays(start.n).standard);
}

}  // namespace
}  // namespace hailstone::collatz
