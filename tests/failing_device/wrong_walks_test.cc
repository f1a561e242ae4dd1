// Whatever the driver drops or garbles in a walk, the run fails as the device's fault.
#include <gmock/gmock.h>

#include "common/census/curve_choice.h"
#include "common/census/tree.h"
#include "common/census/walk_sizes.h"
#include "tests/failing_device/driver/failing_driver.h"
#include "tests/support/test_device.h"
#include "worker/collatz/collector.h"
#include "worker/collatz/walker.h"

namespace hailstone::collatz {
namespace {

WalkBlock WalkOfSize(Uint128 reach) {
  const Band band(ChooseCensus({.curve = {}, .reach = reach}, true, {.ceiling_height = 5}));
  const std::set<Branch> bases = KnownBases(band, {});
  const WalkPlan plan{band.census(), {bases.begin(), bases.end()}, SoughtBounds(band, {}, {})};
  return CutWalk(plan, WalkSizes(band), kLeastWalkGrain, [](const Stair&) {}).block.value();
}

// Strikes a device whose buffers hold the tables and answers of another walk.
absl::Status WalkWith(const DriverFault& fault) {
  static const WalkBlock kEarlier = WalkOfSize(1 << 21);
  static const WalkBlock kBlock = WalkOfSize(1 << 23);
  Walker walker(TestDevice(), DefaultTuning(TestDevice().info()));
  Collector collector;
  walker.Run(kEarlier, {0, 1}, collector);
  SetDriverFault(fault);
  absl::Status ran = opencl::Catching([&] {
    walker.Run(kBlock, {0, kBlock.TaskCount(), /*least_halvings=*/10}, collector);
  });
  SetDriverFault({});
  return ran;
}

TEST(WrongWalks, ASoundDriverPasses) { EXPECT_TRUE(WalkWith({}).ok()); }

TEST(WrongWalks, EveryFaultIsNoticed) {
  for (const char* kind : {"drop", "cut-grid", "skip-groups", "misstep", "misjump", "lose-rows"}) {
    EXPECT_TRUE(absl::IsDataLoss(WalkWith({kind, "Walk"}))) << kind;
  }
  for (const char* kind : {"drop", "no-fill", "no-read", "no-write", "no-copy"}) {
    for (const int every : {1, 2, 4}) {
      EXPECT_TRUE(absl::IsDataLoss(WalkWith({kind, "any", every}))) << kind << every;
    }
  }
  for (const char* kind : {"drop", "no-fill", "no-read", "no-copy", "count", "checksum",
                           "fewer-findings", "more-findings"}) {
    EXPECT_TRUE(absl::IsDataLoss(WalkWith({kind, "any", 1, 3}))) << kind;
  }
}

}  // namespace
}  // namespace hailstone::collatz
