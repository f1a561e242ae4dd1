// A driver's false times reach no result. The bounds here are a factor of several wide, and the
// faults a factor of a hundred or more, so a busy machine does not decide them.
#include <gmock/gmock.h>

#include "tests/failing_device/driver/failing_driver.h"
#include "tests/support/test_device.h"
#include "worker/benchmark/measure.h"
#include "worker/collatz/collector.h"
#include "worker/collatz/self_test.h"
#include "worker/opencl/wall_clock.h"

namespace hailstone {
namespace {

class WrongTimesTest : public testing::TestWithParam<const char*> {
 protected:
  ~WrongTimesTest() override { SetDriverFault({}); }
};

TEST_P(WrongTimesTest, ABenchmarkIsTimedByTheWallClock) {
  v1::Benchmark asked;
  asked.mutable_radix_sort()->set_n(1 << 20);
  const v1::BenchmarkResult honest = Must(benchmark::Measure(TestDevice(), asked));
  SetDriverFault({GetParam()});
  const opencl::Stopwatch whole;
  const v1::BenchmarkResult result = Must(benchmark::Measure(TestDevice(), asked));
  EXPECT_TRUE(result.verified());
  EXPECT_GT(result.fastest_seconds(), honest.fastest_seconds() / 10);
  EXPECT_LT(result.slowest_seconds(), whole.Seconds());
}

TEST_P(WrongTimesTest, BatchesKeepTheirLength) {
  using collatz::Order;
  collatz::Plan plan =
      collatz::PlanFromPublished(Uint128{1} << 64, kStartLimit, collatz::Engine::kExhaustive);
  plan.geometry.task_size = 0;
  const collatz::Tuning tuning = collatz::DefaultTuning(TestDevice().info());
  collatz::Searcher searcher(TestDevice(), tuning);
  collatz::Collector warm_up;
  searcher.Run(Order(plan, 0), 0, 1, warm_up);

  SetDriverFault({GetParam()});
  collatz::Collector collector(1.0);
  searcher.Run(Order(plan, 0), 0, plan.geometry.TaskCount(), collector);
  const v1::StageTimings& timings = collector.total().timings();
  const double batch_ms = 1000 * timings.working_seconds() / LaunchesOf("Test");
  EXPECT_TRUE(searcher.timed_by_wall_clock());
  EXPECT_GT(batch_ms, tuning.batch_ms / 5);
  EXPECT_LT(batch_ms, tuning.batch_ms * 3);
  EXPECT_GT(timings.test_seconds(), timings.working_seconds() / 3);
  EXPECT_LT(timings.test_seconds(), timings.working_seconds() * 3);
}

INSTANTIATE_TEST_SUITE_P(Drivers, WrongTimesTest,
                         testing::Values("zero-times", "constant-times", "short-times",
                                         "long-times"));

}  // namespace
}  // namespace hailstone
