#include "tests/collatz/recorder.h"

#include "common/collatz/codec.h"
#include "common/limits.h"
#include "tests/support/test_device.h"
#include "worker/collatz/runner.h"

namespace hailstone::collatz {

void Recorder::Publish(v1::Progress progress) {
  const v1::CollatzFindings& findings = progress.collatz();
  const bool ahead = progress.end_task() == progress.first_task();
  EXPECT_EQ(progress.first_task(), next_task);
  EXPECT_GE(progress.end_task(), progress.first_task());
  EXPECT_LE(findings.hits_size() + findings.witnesses_size() + findings.unresolved_size(),
            static_cast<int>(kMaxFindingsPerReport));
  const auto in_place = [&](const std::string& n) {
    return ahead || plan_.geometry.TaskOf(*FromDecimal(n)) < progress.end_task();
  };
  for (const v1::Hit& hit : findings.hits()) {
    const bool is_new =
        answer.hits.emplace(hit.n(), std::pair(hit.delay(), hit.shortcut_delay())).second;
    ASSERT_TRUE(is_new && in_place(hit.n())) << hit.n();
  }
  for (const std::string& n : findings.witnesses()) {
    ASSERT_TRUE(answer.witnesses.insert(n).second && in_place(n)) << n;
  }
  for (const std::string& n : findings.unresolved()) {
    ASSERT_TRUE(answer.unresolved.insert(n).second && in_place(n)) << n;
  }
  answer.count += progress.count();
  answer.checksum += progress.checksum();
  test_seconds += progress.timings().test_seconds();
  pieces_ahead += ahead ? 1 : 0;
  next_task = progress.end_task();
}

v1::Lease LeaseOf(const Plan& plan, uint32_t witness_steps, uint64_t first_task,
                  uint64_t end_task) {
  v1::Lease lease;
  *lease.mutable_collatz()->mutable_plan() = ToProto(plan);
  lease.mutable_collatz()->set_witness_steps(witness_steps);
  lease.set_first_task(first_task);
  lease.set_end_task(end_task);
  return lease;
}

Answer RunBlock(Runner& runner, const Plan& plan, uint32_t witness_steps) {
  Recorder recorder(plan);
  Must(runner.Run(LeaseOf(plan, witness_steps, 0, plan.geometry.TaskCount()), recorder));
  EXPECT_EQ(recorder.next_task, plan.geometry.TaskCount());
  return recorder.answer;
}

void ExpectSameAnswer(const Answer& found, const Answer& expected) {
  EXPECT_THAT(found.hits, testing::ContainerEq(expected.hits));
  EXPECT_THAT(found.witnesses, testing::ContainerEq(expected.witnesses));
  EXPECT_THAT(found.unresolved, testing::ContainerEq(expected.unresolved));
  EXPECT_EQ(found.count, expected.count);
  EXPECT_EQ(found.checksum, expected.checksum);
}

Runner& TestRunner() {
  static Runner* const runner =
      MakeCollatzRunner(TestDevice(), {.tuning = DefaultTuning(TestDevice().info())}).release();
  return *runner;
}

}  // namespace hailstone::collatz
