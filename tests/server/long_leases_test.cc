#include "tests/server/fixture.h"

namespace hailstone {
namespace {

// A task takes a device 2 s, as does the shortest lease. The longest is 8 tasks.
class LongLeasesTest : public CoordinatorFixture {
 protected:
  static constexpr int64_t kTasks = 2048;

  LongLeasesTest()
      : CoordinatorFixture({.lease_timeout_ms = 10'000,
                            .lease_target_ms = 2'000,
                            .longest_lease_ms = 16'010,
                            .first_lease_numbers = 1,
                            .task_bits = 11,
                            .witness_limits = {.per_block = 1e30}}) {}

  v1::ReportResponse ReportAtPace(const Member& member, const v1::Lease& lease, TaskRange tasks,
                                  uint32_t sequence = 0, double seconds_per_task = 2) {
    v1::Progress progress = Device().Compute(lease, tasks);
    progress.mutable_timings()->set_working_seconds(seconds_per_task *
                                                    static_cast<double>(tasks.size()));
    return rig_.Send(member, ReportOf(lease, sequence, progress));
  }

  TaskRange Finish(const Member& member, double seconds_per_task = 2) {
    const v1::Lease lease = rig_.Take(member);
    ReportAtPace(member, lease, TasksOf(lease), 0, seconds_per_task);
    return TasksOf(lease);
  }

  // Ann does half of the campaign, and so has leases of the longest.
  void GrowOld(double audit_percent = 5) {
    rig_.Submit(RangeJob(kBlockFrom, kBlockTo), audit_percent);
    Must(rig_->Batch([&] {
      while (Finish(ann_).end < kTasks / 2) {
      }
    }));
    rig_.Wait(1);
  }

  // Everyone keeps in touch meanwhile.
  void Hold(const v1::Lease& lease, int seconds) {
    for (int second = 0; second < seconds; ++second) {
      rig_.Renew(ann_, {lease});
      rig_.Renew(bob_);
      rig_.Wait(1);
    }
  }

  Member ann_ = rig_.Join("ann", /*trusted=*/true);
  Member bob_ = rig_.Join("bob", /*trusted=*/true);
};

TEST_F(LongLeasesTest, GrowWithTheCampaignAndShrinkTowardsItsEnd) {
  rig_.Submit(RangeJob(kBlockFrom, kBlockTo));
  Must(rig_->Batch([&] {
    for (int64_t done = 0; done < kTasks;) {
      const int64_t size = Finish(ann_).size();
      const int64_t due = std::clamp<int64_t>(std::min(done / 30, (kTasks - done) / 2), 1, 8);
      ASSERT_NEAR(size, due, due == 1 ? 0 : 1) << "after " << done;
      done += size;
    }
  }));
  EXPECT_EQ(rig_.Campaign().state(), "done");
}

TEST_F(LongLeasesTest, AFasterFleetGetsShorterOnes) {
  GrowOld();
  Finish(bob_, /*seconds_per_task=*/0.5);
  rig_.Wait(1);
  // The fleet is five times as fast as Ann, and a thirtieth of its work is 34 tasks.
  EXPECT_EQ(Finish(ann_).size(), 6);
}

TEST_F(LongLeasesTest, AnUnapprovedOwnerGetsNone) {
  GrowOld();
  const Member eve = rig_.Enrol("eve");
  Finish(eve);
  EXPECT_EQ(Finish(eve).size(), 1);
  rig_.Change("eve", v1::OwnerChange::ACTION_APPROVE);
  EXPECT_EQ(Finish(eve).size(), 8);
}

TEST_F(LongLeasesTest, IsOverdueAfterTwiceItsLength) {
  GrowOld();
  const v1::Lease held = rig_.Take(ann_);
  ASSERT_EQ(TasksOf(held).size(), 8);
  Hold(held, 32);
  EXPECT_EQ(Finish(bob_).first, TasksOf(held).end);
  Hold(held, 3);
  EXPECT_EQ(Finish(bob_).first, TasksOf(held).first);
}

TEST_F(LongLeasesTest, TasksThatWereDroppedWaitForAnotherOwnersLongLeaseToEnd) {
  GrowOld();
  const v1::Lease dropped = rig_.Take(ann_);
  rig_.Send(ann_, HandBack(dropped));
  Hold(dropped, 15);
  EXPECT_EQ(Finish(ann_).first, TasksOf(dropped).end);
  Hold(dropped, 4);
  EXPECT_EQ(Finish(ann_).first, TasksOf(dropped).first);
}

TEST_F(LongLeasesTest, ALapseLosesNothingReportedAndStartsNoRace) {
  GrowOld();
  Finish(bob_);
  const v1::Lease lease = rig_.Take(ann_);
  const int64_t first = TasksOf(lease).first;
  ReportAtPace(ann_, lease, {first, first + 1});
  rig_.Wait(11);
  EXPECT_THAT(rig_.Renew(ann_, {lease}).stop_lease_ids(), testing::IsEmpty());
  EXPECT_EQ(TasksOf(rig_.Take(bob_)), (TaskRange{first + 1, TasksOf(lease).end}));
  const v1::ReportResponse late = ReportAtPace(ann_, lease, {first + 1, first + 2}, 1);
  EXPECT_EQ(late.outcome(), v1::ReportResponse::OUTCOME_ACCEPTED);
  EXPECT_TRUE(late.stop());
}

TEST_F(LongLeasesTest, GivesWayToACampaignThatGoesFirst) {
  GrowOld();
  const v1::Lease lease = rig_.Take(ann_);
  const uint64_t urgent = rig_.Submit(RangeJob(kBlockTo, kBlockTo + 100'000)).id();
  EXPECT_THAT(rig_.Renew(ann_, {lease}).stop_lease_ids(), testing::IsEmpty());
  v1::ControlRequest request;
  request.set_campaign_id(urgent);
  request.set_action(v1::ControlRequest::ACTION_PRIORITY);
  request.set_priority(1);
  Must(rig_->Control(request));
  // With one worker on it, a short lease would be left to end.
  ASSERT_EQ(rig_.Take(bob_).campaign_id(), urgent);
  EXPECT_THAT(rig_.Renew(ann_, {lease}).stop_lease_ids(), testing::ElementsAre(lease.id()));
}

TEST_F(LongLeasesTest, ASlightlySlowerAuditorTakesEachLeaseWholeEvenAfterTheSearch) {
  GrowOld(/*audit_percent=*/100);
  Must(rig_->Batch([&] {
    while (Finish(ann_).end < kTasks) {
    }
    while (Finish(bob_, /*seconds_per_task=*/2.2).end < kTasks * 3 / 4) {
    }
  }));
  EXPECT_EQ(Finish(bob_).size(), 8);
  EXPECT_EQ(rig_.CountRows("leases WHERE audit IS NOT NULL"),
            rig_.CountRows("audits WHERE state = 'agreed'"));
}

}  // namespace
}  // namespace hailstone
