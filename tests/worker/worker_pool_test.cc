#include "worker/worker_pool.h"

#include <gmock/gmock.h>

#include <thread>

#include "absl/strings/str_cat.h"
#include "os/files.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/status_checks.h"
#include "tests/worker/stand_ins.h"

namespace hailstone {
namespace {

using Books = BookkeepingCoordinator::Books;
using std::chrono::milliseconds;

class WorkerPoolTest : public testing::Test {
 protected:
  WorkerPoolTest() {
    options_.exit_when_idle = true;
    options_.logs_standing = false;
    options_.spool = scratch_.path();
    options_.timing.first_retry = milliseconds(1);
    options_.timing.longest_retry = milliseconds(5);
  }
  ~WorkerPoolTest() override { runner_.building = false; }

  // Leases "0", "1" and so on.
  void Queue(int leases, uint64_t tasks) {
    coordinator_.With([&](Books& books) {
      for (int i = 0; i < leases; ++i) {
        books.queued.push_back(LeaseOfTasks(absl::StrCat(queued_++), tasks));
      }
    });
  }

  WorkerPool& Start(std::vector<WorkerDevice> devices = {}) {
    devices.push_back(DeviceRunning(runner_));
    return StartWith(std::move(devices));
  }

  WorkerPool& StartWith(std::vector<WorkerDevice> devices, LateDevices late = {}) {
    return pool_.emplace(
        std::move(devices), [this] { return coordinator_.Connect(); }, options_, [] {},
        std::move(late));
  }

  // Finds a device with this runner once it is plugged in.
  LateDevices Late(PacedRunner& runner) {
    const auto find = [this, &runner] {
      ++looks_;
      return std::vector(plugged_in_.exchange(false) ? 1 : 0, DeviceRunning(runner));
    };
    return {find, {milliseconds(1), milliseconds(1)}};
  }

  // Starts on lease "0", and holds still after `tasks` of it.
  WorkerPool& StartAndHoldAfter(uint64_t tasks) {
    runner_.allowance = tasks;
    WorkerPool& pool = Start();
    EXPECT_TRUE(coordinator_.Sees([&](Books& books) {
      return books.issued.contains("0") && books.issued["0"].tasks_done == tasks;
    }));
    return pool;
  }

  void Fail(const absl::Status& failure) {
    coordinator_.With([&](Books& books) { books.failure = failure; });
  }

  Books::Issued Issued(const std::string& id) { return coordinator_.books().issued.at(id); }

  std::string FirstDoubted() {
    const std::vector<v1::DeviceFault> faults = coordinator_.books().faults;
    EXPECT_THAT(faults, testing::SizeIs(1));
    EXPECT_THAT(faults.at(0).reason(), testing::HasSubstr("27 took 110 steps"));
    return faults.at(0).first_doubted_lease_id();
  }

  uint64_t TasksReported() {
    uint64_t tasks = 0;
    for (const auto& [id, issued] : coordinator_.books().issued) tasks += issued.tasks_done;
    return tasks;
  }

  // Leaves lease "0" with 3 tasks acknowledged and 4 more in the spool alone.
  void StopDuringAnOutage() {
    Queue(1, 100);
    WorkerPool& pool = StartAndHoldAfter(3);
    Fail(absl::UnavailableError("gone"));
    runner_.allowance = 7;
    ASSERT_TRUE(Eventually([&] { return runner_.tasks_done == 7; }));
    pool.Stop();
    Must(pool.Wait());
    pool_.reset();
    Fail(absl::OkStatus());
    ASSERT_EQ(TasksReported(), 3);
  }

  ScratchFolder scratch_;
  BookkeepingCoordinator coordinator_;
  PacedRunner runner_;
  PacedRunner second_runner_;
  WorkerOptions options_;
  int queued_ = 0;
  std::atomic<bool> plugged_in_ = false;
  std::atomic<int> looks_ = 0;
  std::optional<WorkerPool> pool_;
};

TEST_F(WorkerPoolTest, FinishesEveryLeaseAndLeavesNothingBehind) {
  Queue(50, 20);
  Must(Start().Wait());
  EXPECT_EQ(TasksReported(), 1000);
  EXPECT_EQ(runner_.self_tests, 1);
  EXPECT_EQ(coordinator_.books().left, coordinator_.books().workers);
  // The owner's folder is made only if some report had to wait.
  for (const auto& owner : os::ListFolder(scratch_.path())) {
    EXPECT_THAT(os::ListFolder(owner), testing::IsEmpty());
  }
}

TEST_F(WorkerPoolTest, UsesTheOpeningThatBeganBeforeIt) {
  Queue(1, 10);
  std::atomic<int> openings = 0;
  WorkerDevice device = DeviceRunning(runner_);
  device.open = [&openings, open = device.open] {
    ++openings;
    return open();
  };
  StartOpening(device);
  ASSERT_TRUE(Eventually([&] { return openings == 1; }));
  Must(StartWith({device}).Wait());
  pool_.reset();
  EXPECT_EQ(TasksReported(), 10);
  EXPECT_EQ(openings, 1);
}

TEST_F(WorkerPoolTest, FetchesAndPreparesOneLeaseAhead) {
  Queue(5, 10);
  options_.timing.fetch_ahead = std::chrono::hours(1);
  WorkerPool& pool = StartAndHoldAfter(5);
  ASSERT_TRUE(coordinator_.Sees(
      [](Books& books) { return books.issued.contains("1") && books.issued["1"].renewals > 2; }));
  ASSERT_TRUE(Eventually([&] { return runner_.prepared == 1; }));
  EXPECT_EQ(coordinator_.books().issued.size(), 2);
  runner_.allowance = UINT64_MAX;
  Must(pool.Wait());
  EXPECT_EQ(coordinator_.books().most_held, 2);
}

TEST_F(WorkerPoolTest, DoesNotFetchAheadWhileMuchRemains) {
  Queue(2, 1'000'000'000);
  runner_.task_time = milliseconds(1);
  StartAndHoldAfter(5);
  ASSERT_TRUE(coordinator_.Sees([](Books& books) { return books.issued["0"].renewals > 2; }));
  EXPECT_EQ(coordinator_.books().acquires, 1);
}

TEST_F(WorkerPoolTest, AsksAgainAsSoonAsALeaseIsSettled) {
  Queue(1, 10);
  options_.timing.fetch_ahead = std::chrono::hours(1);
  coordinator_.With([](Books& books) { books.retry_after_ms = 600'000; });
  StartAndHoldAfter(5);
  ASSERT_TRUE(coordinator_.Sees([](Books& books) { return books.acquires == 2; }));
  Queue(1, 10);
  runner_.allowance = UINT64_MAX;
  EXPECT_TRUE(Eventually([&] { return TasksReported() == 20; }));
}

TEST_F(WorkerPoolTest, TheDeviceWorksOnThroughAnOutage) {
  Queue(2, 10);
  options_.timing.fetch_ahead = std::chrono::hours(1);
  WorkerPool& pool = StartAndHoldAfter(1);
  ASSERT_TRUE(Eventually([&] { return runner_.prepared == 1; }));
  coordinator_.With([](Books& books) { books.hangs = true; });
  runner_.allowance = UINT64_MAX;
  ASSERT_TRUE(Eventually([&] { return runner_.tasks_done == 20; }));
  coordinator_.With([](Books& books) {
    books.hangs = false;
    books.replies_to_lose = 3;
  });
  Must(pool.Wait());
  EXPECT_EQ(TasksReported(), 20);
}

TEST_F(WorkerPoolTest, KeepsTryingUntilTheCoordinatorAppears) {
  Queue(1, 10);
  Fail(absl::UnavailableError("not yet"));
  WorkerPool& pool = Start();
  ASSERT_TRUE(coordinator_.Sees([](Books& books) { return books.failures_served > 10; }));
  Fail(absl::OkStatus());
  Must(pool.Wait());
  EXPECT_EQ(TasksReported(), 10);
}

TEST_F(WorkerPoolTest, SaysHelloAgainWhenItIsForgotten) {
  Queue(1, 10);
  WorkerPool& pool = StartAndHoldAfter(5);
  coordinator_.With([](Books& books) { books.workers.clear(); });
  Queue(1, 10);
  runner_.allowance = UINT64_MAX;
  Must(pool.Wait());
  EXPECT_EQ(TasksReported(), 20);
}

TEST_F(WorkerPoolTest, HandsBackWhenToldToStop) {
  Queue(1, 10);
  WorkerPool& pool = StartAndHoldAfter(4);
  coordinator_.With([](Books& books) { books.to_stop = {"0"}; });
  Must(pool.Wait());
  EXPECT_TRUE(Issued("0").handed_back);
}

TEST_F(WorkerPoolTest, GivesUpALeaseWhoseReportIsRefused) {
  Queue(1, UINT32_MAX);
  Queue(1, 10);
  runner_.task_time = milliseconds(1);
  coordinator_.With([](Books& books) { books.to_refuse = {"0"}; });
  Must(Start().Wait());
  EXPECT_TRUE(Issued("0").handed_back);
  EXPECT_EQ(TasksReported(), 10);
}

TEST_F(WorkerPoolTest, ReportsADeclineAndGoesOn) {
  Queue(2, 10);
  runner_.run_failures["0"] = absl::FailedPreconditionError("no fp64");
  Must(Start().Wait());
  EXPECT_EQ(Issued("0").declined, "no fp64");
  EXPECT_EQ(pool_->LastDecline(), "no fp64");
  EXPECT_EQ(Issued("1").tasks_done, 10);
}

TEST_F(WorkerPoolTest, OneDeviceFailsWithoutTheOther) {
  Queue(1, 10);
  runner_.allowance = second_runner_.allowance = 0;
  runner_.run_failures["0"] = second_runner_.run_failures["0"] =
      absl::DataLossError("27 took 110 steps");
  Queue(3, 10);
  WorkerPool& pool = Start({DeviceRunning(second_runner_)});
  ASSERT_TRUE(coordinator_.Sees([](Books& books) { return books.left.size() == 1; }));
  runner_.allowance = second_runner_.allowance = UINT64_MAX;
  Must(pool.Wait());
  EXPECT_TRUE(Issued("0").handed_back);
  EXPECT_EQ(Issued("0").declined, "");
  EXPECT_EQ(TasksReported(), 30);
  EXPECT_EQ(coordinator_.books().workers.size(), 2);
  EXPECT_EQ(FirstDoubted(), "0");
  EXPECT_EQ(runner_.openings + second_runner_.openings, 2);
}

TEST_F(WorkerPoolTest, APassingFaultHandsBackAndTheDeviceIsOpenedAndTestedAgain) {
  Queue(4, 10);
  options_.timing.fetch_ahead = -std::chrono::hours(1);  // Never, or that lease would go back too.
  runner_.run_failures["0"] = absl::InternalError("lost");
  runner_.run_failures["2"] = absl::ResourceExhaustedError("out of memory");
  Must(Start().Wait());
  for (const char* id : {"0", "2"}) {
    EXPECT_TRUE(Issued(id).handed_back);
    EXPECT_EQ(Issued(id).declined, "");
  }
  EXPECT_EQ(TasksReported(), 20);
  EXPECT_EQ(runner_.openings, 3);
  EXPECT_EQ(runner_.self_tests, 3);
  EXPECT_THAT(coordinator_.books().faults, testing::IsEmpty());
}

TEST_F(WorkerPoolTest, HoldsNoLeaseWhileItWaitsToTryAgainAndStopsAtOnce) {
  Queue(3, 10);
  options_.timing.fetch_ahead = std::chrono::hours(1);
  runner_.failure_when_held = absl::InternalError("lost");
  runner_.allowance = 5;
  WorkerDevice device = DeviceRunning(runner_);
  device.retries = {std::chrono::hours(1), std::chrono::hours(1)};
  WorkerPool& pool = StartWith({device});
  ASSERT_TRUE(coordinator_.Sees([](Books& books) {
    return books.issued.contains("1") && books.issued["0"].handed_back &&
           books.issued["1"].handed_back;
  }));
  EXPECT_TRUE(Eventually([&] { return !runner_.open; }));
  pool.Stop();
  Must(pool.Wait());
  EXPECT_EQ(TasksReported(), 5);
  EXPECT_EQ(coordinator_.books().issued.size(), 2);
}

TEST_F(WorkerPoolTest, TriesForEverUnlessItShouldExitWhenIdle) {
  Queue(1, 10);
  runner_.failures_to_open = 30;
  EXPECT_THAT(Start().Wait(), FailsWith(absl::StatusCode::kInternal, "cannot work: no platform"));
  EXPECT_EQ(runner_.openings, 5);
  options_.exit_when_idle = false;
  Start();
  EXPECT_TRUE(Eventually([&] { return TasksReported() == 10; }));
}

TEST_F(WorkerPoolTest, DeclinesWorkThatFailsEveryTimeOnASoundDevice) {
  Queue(5, 10);
  for (const char* id : {"0", "1", "2", "3"}) {
    runner_.run_failures[id] = absl::ResourceExhaustedError("out of memory");
  }
  Must(Start().Wait());
  EXPECT_EQ(Issued("2").declined, "");
  EXPECT_EQ(Issued("3").declined, "out of memory");
  EXPECT_EQ(Issued("4").tasks_done, 10);
}

TEST_F(WorkerPoolTest, ABenchmarkGetsLongerBeforeItIsDeclinedForGood) {
  for (const auto& [is_job, tries] : {std::pair(true, 8), std::pair(false, 15)}) {
    options_.exit_when_idle = is_job;
    const int last = queued_ + tries - 1;
    for (int id = queued_; id <= last; ++id) {
      runner_.run_failures[absl::StrCat(id)] = absl::ResourceExhaustedError("out of memory");
    }
    Queue(tries + 1, 1);
    coordinator_.With([](Books& books) {
      for (v1::Lease& lease : books.queued) lease.mutable_benchmark();
    });
    options_.timing.fetch_ahead = -std::chrono::hours(1);
    const uint64_t before = TasksReported();
    Start();
    ASSERT_TRUE(Eventually([&] { return TasksReported() > before; }));
    pool_.reset();
    EXPECT_EQ(Issued(absl::StrCat(last - 1)).declined, "");
    EXPECT_EQ(Issued(absl::StrCat(last)).declined, "out of memory");
  }
}

TEST(BackOff, DoublesUpToItsLongest) {
  EXPECT_EQ(BackOff().After(0), std::chrono::seconds(1));
  EXPECT_EQ(BackOff().After(3), std::chrono::seconds(8));
  EXPECT_EQ(BackOff().After(1'000'000), std::chrono::minutes(5));
}

TEST_F(WorkerPoolTest, WaitsForADeviceThatIsLate) {
  Queue(1, 10);
  options_.exit_when_idle = false;
  WorkerPool& pool = StartWith({}, Late(second_runner_));
  ASSERT_TRUE(Eventually([&] { return looks_ > 10; }));
  EXPECT_FALSE(pool.finished());
  plugged_in_ = true;
  EXPECT_TRUE(Eventually([&] { return TasksReported() == 10; }));
}

TEST_F(WorkerPoolTest, TheWaitForADeviceEndsWithAStopOrWithAJobsPatience) {
  EXPECT_THAT(StartWith({}, Late(second_runner_)).Wait(),
              FailsWith(absl::StatusCode::kUnavailable, "no GPU has appeared"));
  options_.exit_when_idle = false;
  StartWith({}, Late(second_runner_)).Stop();
  Must(pool_->Wait());
}

TEST_F(WorkerPoolTest, ALateDeviceJoinsTheOthersAndReplacesAStandIn) {
  Queue(2, 10);
  options_.exit_when_idle = false;
  PacedRunner late;
  runner_.allowance = second_runner_.allowance = 0;
  WorkerDevice stand_in = DeviceRunning(second_runner_);
  stand_in.stands_in = true;
  StartWith({DeviceRunning(runner_), stand_in}, Late(late));
  EXPECT_TRUE(
      Eventually([&] { return runner_.leases_started + second_runner_.leases_started == 2; }));
  plugged_in_ = true;
  EXPECT_TRUE(Eventually([&] { return !second_runner_.open; }));
  Queue(1, 10);
  EXPECT_TRUE(Eventually([&] { return late.tasks_done == 10; }));
  EXPECT_TRUE(runner_.open);
  pool_.reset();
}

TEST_F(WorkerPoolTest, ADeviceThatFailsItsSelfTestGetsNoWork) {
  Queue(1, 10);
  runner_.self_tests_to_pass = 0;
  EXPECT_THAT(Start().Wait(), FailsWith(absl::StatusCode::kInternal, "self-test: 27 took"));
  EXPECT_EQ(coordinator_.books().acquires, 0);
}

TEST_F(WorkerPoolTest, RepeatsTheSelfTestAndDoubtsWhatCameSinceItLastPassed) {
  Queue(5, 10);
  options_.timing.self_test_interval = milliseconds(0);
  runner_.self_tests_to_pass = 3;
  EXPECT_THAT(Start().Wait(), FailsWith(absl::StatusCode::kInternal, "self-test"));
  EXPECT_EQ(Issued("0").tasks_done, 10);
  EXPECT_TRUE(Issued("2").handed_back);
  EXPECT_EQ(FirstDoubted(), "1");
}

TEST_F(WorkerPoolTest, AFailedCheckHandsBackTheLeasesThatLaterChecksHaveNotCleared) {
  Queue(9, 10);
  options_.timing.patience_for_lease = std::chrono::hours(1);
  runner_.spot_checks_per_task = 7;
  runner_.run_failures["6"] = absl::DataLossError("27 took 110 steps");
  EXPECT_THAT(Start().Wait(), FailsWith(absl::StatusCode::kInternal, "cannot work: 27 took"));
  EXPECT_EQ(FirstDoubted(), "6");
  EXPECT_EQ(runner_.self_tests, 1);
  // 217 checks followed lease 2, and 147 followed lease 3.
  EXPECT_EQ(Issued("2").tasks_done, 10);
  EXPECT_FALSE(Issued("2").uncleared || Issued("2").handed_back);
  EXPECT_TRUE(Issued("3").uncleared && Issued("3").handed_back);
}

TEST_F(WorkerPoolTest, OnlyASelfTestClearsTheLastLease) {
  runner_.spot_checks_per_task = 0;
  for (const char* id : {"0", "1"}) {
    Queue(1, 10);
    runner_.self_tests_to_pass = 3;
    const bool passed = Start().Wait().ok();
    pool_.reset();
    EXPECT_EQ(passed, id == std::string("0"));
    EXPECT_EQ(Issued(id).handed_back, !passed);
  }
  EXPECT_EQ(Issued("0").tasks_done, 10);
  EXPECT_FALSE(Issued("0").uncleared);
  EXPECT_EQ(FirstDoubted(), "1");
}

TEST_F(WorkerPoolTest, ASelfTestClearsWhatAStoppedLeaseHasHeldBack) {
  Queue(1, 100);
  options_.timing.device_grace = options_.timing.network_grace = std::chrono::hours(1);
  runner_.spot_checks_per_task = 50;
  runner_.allowance = 10;
  WorkerPool& pool = Start();
  ASSERT_TRUE(Eventually([&] { return runner_.tasks_done == 10 && TasksReported() == 7; }));
  pool.Stop();
  Must(pool.Wait());
  EXPECT_EQ(TasksReported(), 10);
  EXPECT_FALSE(Issued("0").uncleared);
  EXPECT_EQ(runner_.self_tests, 2);
}

// No lease is left to carry the fault, and no coordinator to take it.
TEST_F(WorkerPoolTest, ASelfTestThatFailsAfterAPauseIsReportedThroughTheSpool) {
  Queue(3, 10);
  options_.exit_when_idle = false;
  runner_.self_tests_to_pass = 1;
  runner_.spot_checks_per_task = 1000;
  WorkerPool& pool = Start();
  ASSERT_TRUE(Eventually([&] { return TasksReported() == 30; }));
  pool.SetPaused(true);
  ASSERT_TRUE(Eventually([&] { return !runner_.open; }));
  Fail(absl::UnavailableError("gone"));
  pool.SetPaused(false);
  EXPECT_THAT(pool.Wait(), FailsWith(absl::StatusCode::kInternal, "self-test"));
  pool_.reset();
  ASSERT_THAT(coordinator_.books().faults, testing::IsEmpty());

  Fail(absl::OkStatus());
  options_.exit_when_idle = true;
  runner_.self_tests_to_pass = 1000;
  Must(Start().Wait());
  EXPECT_EQ(FirstDoubted(), "0");
}

TEST_F(WorkerPoolTest, SaysWhyItIsTurnedAway) {
  const std::pair<absl::Status, const char*> cases[] = {
      {absl::UnauthenticatedError("revoked"), "away: revoked"},
      {absl::FailedPreconditionError("too old: upgrade"), "too old: upgrade"}};
  for (const auto& [failure, words] : cases) {
    Fail(failure);
    EXPECT_THAT(Start().Wait(), FailsWith(absl::StatusCode::kPermissionDenied, words));
  }
}

TEST_F(WorkerPoolTest, AWrongCertificateIsFinalOnlyAtAJobsFirstContact) {
  Fail({kWrongCertificate, "an impostor"});
  EXPECT_THAT(Start().Wait(), FailsWith(kWrongCertificate, "an impostor"));
  Fail(absl::OkStatus());
  Queue(1, 10);
  WorkerPool& pool = StartAndHoldAfter(5);
  Fail({kWrongCertificate, "a login page"});
  runner_.allowance = UINT64_MAX;
  ASSERT_TRUE(coordinator_.Sees([](Books& books) { return books.failures_served > 5; }));
  Fail(absl::OkStatus());
  Must(pool.Wait());
  EXPECT_EQ(TasksReported(), 10);
}

TEST_F(WorkerPoolTest, WaitsOutAQuarantineUnlessItShouldExitWhenIdle) {
  Queue(1, 10);
  coordinator_.With([](Books& books) { books.quarantine_reason = "it left out a witness"; });
  EXPECT_THAT(Start().Wait(), FailsWith(absl::StatusCode::kPermissionDenied, "left out a witness"));
  options_.exit_when_idle = false;
  Start();
  ASSERT_TRUE(coordinator_.Sees([](Books& books) { return books.acquires > 3; }));
  coordinator_.With([](Books& books) { books.quarantine_reason.clear(); });
  EXPECT_TRUE(Eventually([&] { return TasksReported() == 10; }));
}

TEST_F(WorkerPoolTest, APauseHandsBackAndFreesTheDevice) {
  Queue(1, 10);
  WorkerPool& pool = StartAndHoldAfter(4);
  pool.SetPaused(true);
  ASSERT_TRUE(coordinator_.Sees([](Books& books) { return books.issued["0"].handed_back; }));
  ASSERT_TRUE(Eventually([&] { return !runner_.open; }));
  Queue(1, 10);
  runner_.allowance = UINT64_MAX;
  std::this_thread::sleep_for(milliseconds(50));
  EXPECT_EQ(coordinator_.books().issued.size(), 1);
  pool.SetPaused(false);
  Must(pool.Wait());
  EXPECT_EQ(TasksReported(), 14);
  EXPECT_EQ(runner_.openings, 2);
}

TEST_F(WorkerPoolTest, KeepsItsSeatAcrossRestartsButSharesItWithNoOther) {
  Must(Start().Wait());
  Must(Start().Wait());
  EXPECT_EQ(coordinator_.books().workers.size(), 2);
  EXPECT_EQ(coordinator_.books().seats.size(), 1);
  options_.name = "another name";
  Must(Start().Wait());
  EXPECT_EQ(coordinator_.books().seats.size(), 1);
  options_.spool /= "another folder";
  Must(Start().Wait());
  WorkerDevice other = DeviceRunning(runner_);
  other.label = "another device";
  Must(StartWith({other}).Wait());
  EXPECT_EQ(coordinator_.books().seats.size(), 3);
}

TEST_F(WorkerPoolTest, RestsToKeepItsDuty) {
  Queue(4, 5);
  runner_.task_time = milliseconds(2);
  options_.duty = 0.1;
  const auto start = std::chrono::steady_clock::now();
  Must(Start().Wait());
  // A lower bound, which no load on the machine can break. The last task earns no rest.
  EXPECT_GE(std::chrono::steady_clock::now() - start, milliseconds(19 * 20));
}

TEST_F(WorkerPoolTest, StopsDuringABuildWithTheCoordinatorSilent) {
  Queue(1, 10);
  options_.timing.device_grace = milliseconds(10);
  options_.timing.network_grace = milliseconds(20);
  runner_.building = true;
  WorkerPool& pool = Start();
  ASSERT_TRUE(Eventually([&] { return runner_.leases_started == 1; }));
  coordinator_.With([](Books& books) { books.hangs = true; });
  pool.Stop();
  Must(pool.Wait());
  EXPECT_EQ(os::ListFolder(os::ListFolder(os::ListFolder(scratch_.path()).at(0)).at(0)).size(), 1);
}

TEST_F(WorkerPoolTest, TheNextWorkerSendsWhatTheLastCouldNot) {
  StopDuringAnOutage();
  Must(Start().Wait());
  EXPECT_EQ(TasksReported(), 7);
  EXPECT_TRUE(Issued("0").handed_back);
}

TEST_F(WorkerPoolTest, AnotherOwnersSpoolIsLeftAlone) {
  StopDuringAnOutage();
  coordinator_.With([](Books& books) { books.owner = "bob"; });
  Must(Start().Wait());
  EXPECT_EQ(TasksReported(), 3);
}

}  // namespace
}  // namespace hailstone
