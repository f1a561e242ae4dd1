// Steps the state machine by hand, with no thread and a clock of the test's own.
#include "worker/leasing/coordinator_session.h"

#include <gmock/gmock.h>
#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <sstream>

#include "absl/cleanup/cleanup.h"
#include "tests/worker/stand_ins.h"

namespace hailstone {
namespace {

class CoordinatorSessionTest : public testing::Test {
 protected:
  using Books = BookkeepingCoordinator::Books;

  CoordinatorSessionTest() {
    coordinator_.With([](Books& books) {
      for (const char* id : {"a", "b", "c"}) books.queued.push_back(LeaseOfTasks(id, 10));
    });
    session_.SetDeviceReady(true);
  }

  static WorkerOptions Options() {
    WorkerOptions options;
    options.logs_standing = false;
    return options;
  }

  void MakeDueCalls() {
    while (const auto request = session_.NextCall(now_)) {
      session_.Receive(MakeCall(*api_, *request), now_);
    }
  }

  void StartAndDo(uint64_t tasks) {
    ASSERT_TRUE(session_.leases().Start(now_));
    session_.leases().AddProgress(PieceOfTasks(0, tasks), now_);
  }

  // Leaves "a" finished and "b" half done, with neither reported.
  void WorkOnTwoLeases() {
    MakeDueCalls();
    StartAndDo(10);
    MakeDueCalls();
    session_.leases().Finish(now_);
    StartAndDo(5);
  }

  // Leaves "a" and "b" reported and then cleared, and "c" running with no end in sight.
  void ClearTwoLeases() {
    coordinator_.With([](Books& books) {
      for (v1::Lease& lease : books.queued) lease.set_report_interval_ms(60'000);
      books.queued.back().set_campaign_id(2);
      books.retry_after_ms = 60'000;
    });
    for (int lease = 0; lease < 3; ++lease) {
      MakeDueCalls();
      ASSERT_TRUE(session_.leases().Start(now_));
      if (lease == 2) break;
      session_.leases().HoldBack(PieceOfTasks(0, 10), now_);
      session_.leases().Finish(now_);
    }
    session_.leases().NoteSpotChecks(kSpotChecksToClear, now_);
    MakeDueCalls();
    ASSERT_EQ(UnclearedLeases(), 2);
  }

  int64_t UnclearedLeases() {
    return std::ranges::count_if(coordinator_.books().issued,
                                 [](const auto& issued) { return issued.second.uncleared; });
  }

  void FailDoubting(const std::string& lease_id) {
    v1::DeviceFault fault;
    fault.set_first_doubted_lease_id(lease_id);
    session_.leases().Fail(fault, now_);
    session_.Close(absl::InternalError("wrong results"), now_);
  }

  BookkeepingCoordinator coordinator_;
  std::unique_ptr<WorkerApi> api_ = coordinator_.Connect();
  CoordinatorSession session_{{}, Options(), "device", 1};
  Instant now_;
};

TEST_F(CoordinatorSessionTest, ReportsWhenTheIntervalIsUpAndRenewsIfThereIsNoProgress) {
  MakeDueCalls();
  StartAndDo(4);
  MakeDueCalls();
  EXPECT_EQ(coordinator_.books().issued["a"].tasks_done, 0);
  EXPECT_EQ(session_.NextCallTime(), now_ + std::chrono::milliseconds(10));
  now_ = session_.NextCallTime();
  MakeDueCalls();
  EXPECT_EQ(coordinator_.books().issued["a"].tasks_done, 4);
  EXPECT_EQ(coordinator_.books().issued["a"].renewals, 0);
  EXPECT_EQ(coordinator_.books().issued["b"].renewals, 1);
}

TEST_F(CoordinatorSessionTest, BacksOffUpToItsLimitAndTriesOnceMoreWhenClosed) {
  MakeDueCalls();
  StartAndDo(10);
  session_.leases().Finish(now_);
  coordinator_.With([](Books& books) { books.failure = absl::UnavailableError("gone"); });
  Instant::duration wait{};
  for (int tries = 1; tries <= 30; ++tries) {
    now_ += wait;
    MakeDueCalls();
    ASSERT_EQ(coordinator_.books().failures_served, tries);
    wait = session_.NextCallTime() - now_;
    ASSERT_LE(wait, Options().timing.longest_retry);
  }
  EXPECT_GE(wait, Options().timing.longest_retry / 2);
  session_.Close(absl::OkStatus(), now_);
  MakeDueCalls();
  EXPECT_TRUE(session_.ended());
  EXPECT_EQ(coordinator_.books().failures_served, 31);
  EXPECT_EQ(session_.SpoolContents().front()->progress().end_task(), 10);
}

TEST_F(CoordinatorSessionTest, TheNextRequestForALeaseCarriesTheClearings) {
  ClearTwoLeases();
  session_.leases().HoldBack(PieceOfTasks(0, 10), now_);
  session_.leases().Finish(now_);
  MakeDueCalls();
  EXPECT_EQ(coordinator_.books().clearings_carried, 2);
  EXPECT_EQ(UnclearedLeases(), 1);
  ASSERT_EQ(session_.leases().held().size(), 1);
  EXPECT_EQ(session_.leases().held().front().lease.id(), "c");
}

TEST_F(CoordinatorSessionTest, ClearingsAreSpooledAndSoonGoByThemselves) {
  ClearTwoLeases();
  EXPECT_EQ(session_.SpoolContents().front()->progress().first_task(), 10);
  EXPECT_LT(session_.NextCallTime(), now_ + std::chrono::seconds(1));
  now_ = session_.NextCallTime();
  MakeDueCalls();
  EXPECT_EQ(coordinator_.books().clearings_carried, 0);
  EXPECT_EQ(UnclearedLeases(), 0);
}

TEST_F(CoordinatorSessionTest, APauseSendsTheClearingsAtOnce) {
  ClearTwoLeases();
  session_.SetPaused(true, now_);
  MakeDueCalls();
  EXPECT_EQ(UnclearedLeases(), 0);
}

TEST_F(CoordinatorSessionTest, AFaultTakesBackAClearingThatWaits) {
  ClearTwoLeases();
  FailDoubting("b");
  MakeDueCalls();
  EXPECT_FALSE(coordinator_.books().issued["a"].uncleared);
  EXPECT_TRUE(coordinator_.books().issued["b"].uncleared);
  EXPECT_TRUE(coordinator_.books().issued["b"].handed_back);
}

TEST_F(CoordinatorSessionTest, SaysWhatItIsDoingAndHowFast) {
  coordinator_.With([](Books& books) {
    books.queued.front().set_campaign_id(7);
    v1::CollatzPlan& plan = *books.queued.front().mutable_collatz()->mutable_plan();
    plan.set_lo("1000");
    plan.set_hi("17000");
    plan.mutable_geometry()->set_k(14);
    plan.mutable_geometry()->set_task_size(10);
  });
  EXPECT_EQ(session_.CurrentActivity().state(), "connecting");
  MakeDueCalls();
  ASSERT_TRUE(session_.leases().Start(now_));
  EXPECT_FALSE(session_.CurrentActivity().has_numbers_per_second());
  now_ += std::chrono::seconds(2);
  session_.leases().AddProgress(PieceOfTasks(0, 4), now_);
  const internal::Activity working = session_.CurrentActivity();
  EXPECT_EQ(working.state(), "working");
  EXPECT_EQ(working.campaign_id(), 7);
  EXPECT_EQ(working.numbers_per_second(), 2000);  // Four of 16 tasks are 4,000 numbers.

  session_.leases().Finish(now_);
  coordinator_.With([](Books& books) { books.failure = absl::UnavailableError("gone"); });
  MakeDueCalls();
  EXPECT_EQ(session_.CurrentActivity().state(), "connecting");
  EXPECT_EQ(session_.CurrentActivity().reason(), "gone");
}

TEST_F(CoordinatorSessionTest, SaysThatItIsPausedOnceAllIsHandedBackAndThenEachMinute) {
  MakeDueCalls();
  StartAndDo(4);
  session_.SetPaused(true, now_);
  MakeDueCalls();
  EXPECT_EQ(coordinator_.books().pause_notices, 0);
  session_.leases().Finish(now_);
  for (int minute = 0; minute < 3; ++minute) {
    MakeDueCalls();
    EXPECT_EQ(coordinator_.books().pause_notices, minute + 1);
    EXPECT_EQ(session_.NextCallTime(), now_ + std::chrono::minutes(1));
    now_ = session_.NextCallTime();
  }
  EXPECT_TRUE(coordinator_.books().issued["a"].handed_back);
  session_.SetPaused(false, now_);
  MakeDueCalls();
  EXPECT_TRUE(coordinator_.books().issued.contains("b"));
  EXPECT_EQ(coordinator_.books().pause_notices, 3);
  EXPECT_THAT(coordinator_.books().left, testing::IsEmpty());
}

TEST_F(CoordinatorSessionTest, APauseOutlastsAnOutageAndEndsWithALastCall) {
  session_.SetPaused(true, now_);
  MakeDueCalls();
  coordinator_.With([](Books& books) { books.failure = absl::UnavailableError("gone"); });
  now_ = session_.NextCallTime();
  MakeDueCalls();
  ASSERT_FALSE(session_.ended());
  coordinator_.With([](Books& books) { books.failure = absl::OkStatus(); });
  now_ = session_.NextCallTime();
  MakeDueCalls();
  EXPECT_EQ(coordinator_.books().pause_notices, 2);
  session_.Close(absl::OkStatus(), now_);
  MakeDueCalls();
  EXPECT_TRUE(session_.ended());
  EXPECT_EQ(coordinator_.books().left.size(), 1);
}

TEST_F(CoordinatorSessionTest, TellsTheVolunteerEachPieceOfNewsOnce) {
  std::ostringstream log;
  const absl::Cleanup restore = [usual = spdlog::default_logger()] {
    spdlog::set_default_logger(usual);
  };
  spdlog::set_default_logger(std::make_shared<spdlog::logger>(
      "captured", std::make_shared<spdlog::sinks::ostream_sink_mt>(log)));
  session_ = CoordinatorSession({}, {}, "device", 1);
  session_.SetDeviceReady(true);
  const auto logged_after = [&](const std::function<void(Books&)>& change) {
    coordinator_.With(change);
    log.str("");
    for (int poll = 0; poll < 5; ++poll, now_ += std::chrono::seconds(1)) MakeDueCalls();
    return log.str();
  };
  const auto only = [](const std::string& words) {
    return testing::MatchesRegex("[^\n]*" + words + "[^\n]*\n");
  };
  logged_after([](Books& books) { books.queued.clear(); });
  EXPECT_THAT(logged_after([](Books& books) { books.unapproved = true; }),
              only("has not approved alice"));
  EXPECT_THAT(logged_after([](Books& books) { books.withheld = "audits lag"; }),
              only("audits lag"));
  EXPECT_THAT(logged_after([](Books& books) { books.withheld = "none is open"; }),
              only("none is open"));
  EXPECT_THAT(logged_after([](Books& books) { books.latest_record = "found 27"; }),
              only("found 27"));
  EXPECT_THAT(logged_after([](Books& books) { books.latest_record = "found 54"; }),
              only("found 54"));
  EXPECT_THAT(logged_after([](Books& books) { books.unapproved = false; }),
              only("has approved alice"));
}

TEST_F(CoordinatorSessionTest, AFaultSparesTheLeasesBeforeTheDoubtedOne) {
  WorkOnTwoLeases();
  FailDoubting("");
  MakeDueCalls();
  Books books = coordinator_.books();
  EXPECT_TRUE(session_.ended());
  EXPECT_EQ(books.faults.at(0).first_doubted_lease_id(), "b");
  EXPECT_EQ(books.issued["a"].tasks_done, 10);
  EXPECT_EQ(books.issued["b"].tasks_done, 0);
  EXPECT_TRUE(books.issued["b"].handed_back);
}

TEST_F(CoordinatorSessionTest, AFaultDropsDoubtedProgressEvenIfItsCallIsOut) {
  WorkOnTwoLeases();
  ASSERT_TRUE(std::get<SealedReport>(session_.NextCall(now_).value())->has_progress());
  FailDoubting("a");
  session_.Receive(absl::UnavailableError("lost on the way"), now_);
  EXPECT_TRUE(session_.SpoolContents().front()->has_fault());
  MakeDueCalls();
  Books books = coordinator_.books();
  EXPECT_TRUE(session_.SpoolContents().empty());
  for (const char* id : {"a", "b"}) {
    EXPECT_EQ(books.issued[id].tasks_done, 0);
    EXPECT_TRUE(books.issued[id].handed_back);
  }
}

}  // namespace
}  // namespace hailstone
