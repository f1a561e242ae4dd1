#include "common/limits.h"
#include "tests/server/fixture.h"

namespace hailstone {
namespace {

using Outcome = v1::ReportResponse;
using testing::ElementsAre;
using testing::HasSubstr;

class LeasesTest : public CoordinatorFixture {
 protected:
  LeasesTest() { rig_.Submit(RangeJob(kBlockFrom, kBlockTo)); }

  uint64_t TasksDone() { return rig_.Campaign().collatz().open_blocks(0).tasks_done(); }

  Member ann_ = rig_.Join("ann", /*trusted=*/true);
  Member bob_ = rig_.Join("bob", /*trusted=*/true);
};

TEST_F(LeasesTest, LowestWorkGoesFirstAndTheCampaignEnds) {
  EXPECT_EQ(TasksOf(DoOne(ann_)), (TaskRange{0, 16}));
  EXPECT_EQ(TasksOf(DoOne(bob_)), (TaskRange{16, 32}));
  EXPECT_EQ(rig_.Campaign().collatz().searched_to(), ToDecimal(kBlockFrom));
  DoAll({ann_});
  EXPECT_EQ(rig_.Campaign().state(), "done");
  EXPECT_EQ(rig_.Campaign().collatz().verified_to(), ToDecimal(kBlockTo));
  EXPECT_THAT(rig_.Records(), ElementsAre(14'934'241));
  EXPECT_TRUE(rig_.Ask(ann_).idle());
}

TEST_F(LeasesTest, IsSizedFromTheMeasuredRate) {
  const v1::Lease first = rig_.Take(ann_);
  v1::Progress progress = Device().Compute(first, TasksOf(first));
  progress.mutable_timings()->set_working_seconds(80);
  rig_.Send(ann_, ReportOf(first, 0, progress));
  EXPECT_EQ(TasksOf(rig_.Take(ann_)).size(), 4);
}

TEST_F(LeasesTest, OnlyTheUnreportedRemainderIsIssuedAgain) {
  const v1::Lease lease = rig_.Take(ann_);
  Report(ann_, lease, 0, {0, 5});
  rig_.Wait(31);
  EXPECT_EQ(TasksOf(rig_.Take(bob_)), (TaskRange{5, 16}));
}

TEST_F(LeasesTest, RenewalKeepsALease) {
  const v1::Lease lease = rig_.Take(ann_);
  rig_.Wait(25);
  EXPECT_THAT(rig_.Renew(ann_, {lease}).stop_lease_ids(), testing::IsEmpty());
  rig_.Wait(25);
  EXPECT_EQ(rig_.Take(bob_).first_task(), 16);
}

TEST_F(LeasesTest, NeitherDowntimeNorAClockChangeLapsesALease) {
  rig_.Take(ann_);
  rig_.JumpClock(1'000'000);
  rig_.Restart();
  rig_.Wait(2);
  rig_.JumpClock(1'000'000);
  rig_.Wait(2);
  EXPECT_EQ(rig_.Campaign().active_leases(), 1);
  rig_.JumpClock(-5'000'000);
  rig_.Wait(30);
  EXPECT_EQ(rig_.Campaign().active_leases(), 0);
}

TEST_F(LeasesTest, ARepeatedReportEarnsNothing) {
  const v1::Lease lease = rig_.Take(ann_);
  const double credit = Report(ann_, lease, 0, {0, 5}).standing().credit();
  const Outcome again = Report(ann_, lease, 0, {0, 5});
  EXPECT_EQ(again.outcome(), Outcome::OUTCOME_REPEATED);
  EXPECT_EQ(again.standing().credit(), credit);
  EXPECT_EQ(credit, kBlockNumbers * 5 / 64);
}

TEST_F(LeasesTest, ALateReportIsUsedWhereTheWorkIsStillOpen) {
  const v1::Lease late = rig_.Take(ann_);
  rig_.Wait(31);
  const v1::Lease reissued = rig_.Take(bob_);
  Report(bob_, reissued, 0, {0, 4});
  EXPECT_EQ(Report(ann_, late, 0, {0, 16}).standing().credit(), kBlockNumbers * 12 / 64);
  EXPECT_EQ(TasksDone(), 16);
  EXPECT_TRUE(Report(bob_, reissued, 1, {4, 8}).stop());
}

TEST_F(LeasesTest, ALateReportIsComparedWhereTheWorkIsDone) {
  const v1::Lease late = rig_.Take(ann_);
  rig_.Wait(31);
  DoOne(bob_, Conduct::kFindsNothing);
  Report(ann_, late, 0, TasksOf(late));
  EXPECT_TRUE(rig_.StandingOf(bob_).quarantined());
  EXPECT_EQ(rig_.StandingOf(ann_).credit(), kBlockNumbers / 4);
}

TEST_F(LeasesTest, AReportAfterAMissingOneIsRefused) {
  const v1::Lease lease = rig_.Take(ann_);
  const Outcome response = Report(ann_, lease, 1, {0, 5});
  EXPECT_EQ(response.outcome(), Outcome::OUTCOME_REFUSED);
  EXPECT_THAT(response.reason(), HasSubstr("missing"));
  EXPECT_EQ(TasksDone(), 0);
}

TEST_F(LeasesTest, TasksOutsideTheLeaseAreRefused) {
  for (const TaskRange tasks : {TaskRange{1, 5}, TaskRange{0, 17}, TaskRange{0, -1}}) {
    const Member owner = rig_.Join("cy" + std::to_string(tasks.end));
    const v1::Lease lease = rig_.Take(owner);
    EXPECT_EQ(Report(owner, lease, 0, tasks).outcome(), Outcome::OUTCOME_REFUSED);
  }
  EXPECT_EQ(TasksDone(), 0);
}

TEST_F(LeasesTest, AnotherLedgersLeaseOrBlockIsRefused) {
  v1::Lease lease = rig_.Take(ann_);
  lease.set_block_key("0000");
  EXPECT_THAT(Report(ann_, lease, 0, {0, 1}).reason(), HasSubstr("another block"));
  lease.set_id("0000");
  EXPECT_THAT(Report(ann_, lease, 0, {0, 1}).reason(), HasSubstr("no such lease"));
}

TEST_F(LeasesTest, ALeaseThatNeverArrivedIsTakenBack) {
  rig_.Ask(bob_);
  rig_.Send(bob_, HandBack(rig_.Take(bob_)));
  EXPECT_EQ(rig_.Campaign().active_leases(), 0);
}

TEST_F(LeasesTest, ATricklerCannotHoldTheFrontier) {
  const v1::Lease held = rig_.Take(ann_);
  for (int task = 0; task < 4; ++task) {
    rig_.Wait(16);
    EXPECT_FALSE(Report(ann_, held, task, {task, task + 1}).stop());
  }
  EXPECT_EQ(TasksOf(DoOne(bob_)), (TaskRange{4, 16}));
  EXPECT_TRUE(Report(ann_, held, 4, {4, 5}).stop());
}

TEST_F(LeasesTest, EmptyReportsCannotKeepALeaseFromBeingJudged) {
  const v1::Lease held = rig_.Take(ann_);
  for (int round = 0; round < 10; ++round) {
    rig_.Wait(16);
    // The one task that it does report comes when the lease is already overdue.
    Report(ann_, held, round, {round > 4 ? 1 : 0, round >= 4 ? 1 : 0});
    if (round == 3) rig_.Take(bob_);
    if (round > 4) DoAll({bob_});
  }
  EXPECT_EQ(rig_.Campaign().collatz().verified_to(), ToDecimal(kBlockTo));
}

TEST_F(LeasesTest, AnOwnerThatHoardsLeasesCannotStallTheCampaign) {
  std::vector<Member> hoarders = {ann_, rig_.Sibling(ann_), rig_.Sibling(ann_)};
  std::vector<std::vector<v1::Lease>> hoard(hoarders.size());
  for (int second = 0; second < 200 && rig_.Campaign().state() != "done"; ++second) {
    for (size_t i = 0; i < hoarders.size(); ++i) {
      // Every so often it drops them all and takes them afresh, to restart their clocks.
      if (second % 50 == 49) hoard[i].clear();
      while (true) {
        const v1::AcquireResponse response = rig_.Ask(hoarders[i], hoard[i]);
        if (!response.has_lease()) break;
        hoard[i].push_back(response.lease());
      }
      rig_.Renew(hoarders[i], hoard[i]);
    }
    DoAll({bob_});
    rig_.Wait(1);
  }
  EXPECT_EQ(rig_.Campaign().state(), "done");
}

TEST_F(LeasesTest, AWorkerHoldsALimitedNumber) {
  rig_.Submit(RangeJob(kBlockFrom, kBlockTo));
  std::vector<v1::Lease> held;
  while (held.size() < kMaxLeasesPerWorker) held.push_back(rig_.Take(ann_, held));
  const v1::AcquireResponse response = rig_.Ask(ann_, held);
  EXPECT_FALSE(response.has_lease() || response.idle());
}

TEST_F(LeasesTest, AWorkerIsNotIdleWhileItMayInherit) {
  const v1::Lease lease = rig_.Take(ann_);
  DoAll({bob_});
  EXPECT_FALSE(rig_.Ask(bob_).idle());
  EXPECT_THAT(rig_.Campaign().holdup(), HasSubstr("0 to 15, are with ann-host"));
  Report(ann_, lease, 0, TasksOf(lease));
  EXPECT_TRUE(rig_.Ask(bob_).idle());
}

TEST(MassDeathTest, AThousandWorkersDyingAtOnceStallNothing) {
  Rig rig({.lease_timeout_ms = 30'000});
  rig.Submit(RangeJob(Uint128{1} << 64, Uint128{1} << 65));
  const Member cluster = rig.Join("cluster");
  for (int wave = 0; wave < 4; ++wave) {
    rig.Wait(1);
    Must(rig->Batch([&] {
      for (int worker = 0; worker < 250; ++worker) rig.Take(rig.Sibling(cluster));
    }));
  }
  EXPECT_EQ(rig.Campaign().active_leases(), 1000);
  rig.Wait(31);
  EXPECT_EQ(rig.Campaign().active_leases(), 0);
  EXPECT_EQ(rig.Take(rig.Sibling(cluster)).first_task(), 0);
}

TEST_F(LeasesTest, DeclinedWorkGoesToAnotherDeviceOnly) {
  rig_.Send(ann_, HandBack(rig_.Take(ann_), "too little memory"));
  EXPECT_TRUE(rig_.Ask(ann_).idle());
  EXPECT_EQ(rig_.Take(bob_).first_task(), 0);
}

TEST_F(LeasesTest, PausingKeepsProgressAndResumingGoesOn) {
  const v1::Lease lease = rig_.Take(ann_);
  rig_.Control(1, v1::ControlRequest::ACTION_PAUSE);
  EXPECT_TRUE(Report(ann_, lease, 0, {0, 3}).stop());
  rig_.Send(ann_, HandBack(lease));
  EXPECT_TRUE(rig_.Ask(bob_).idle());
  rig_.Control(1, v1::ControlRequest::ACTION_RESUME);
  EXPECT_EQ(rig_.Take(bob_).first_task(), 3);
}

TEST_F(LeasesTest, ALocalSearchTakesEveryLeaseBack) {
  Report(ann_, rig_.Take(ann_), 0, {0, 3});
  const std::string old_token = Must(rig_->AdoptLocalOwner());
  const Member local = rig_.Sibling({"local", Must(rig_->AdoptLocalOwner()), ann_.hello});
  EXPECT_EQ(rig_.Take(local).first_task(), 3);
  EXPECT_FALSE(rig_->Hello(old_token, local.hello).ok());
  EXPECT_THROW(rig_.Join("local"), std::runtime_error);
}

TEST_F(LeasesTest, ATricklerCannotStopTheWorkerThatTakesOver) {
  const v1::Lease held = rig_.Take(ann_);
  for (int round = 0; round < 4; ++round) {
    rig_.Wait(16);
    rig_.Renew(ann_, {held});
  }
  const v1::Lease taken_over = rig_.Take(bob_);
  Report(ann_, held, 0, {0, 1});
  EXPECT_THAT(rig_.Renew(bob_, {taken_over}).stop_lease_ids(), testing::IsEmpty());
}

}  // namespace
}  // namespace hailstone
