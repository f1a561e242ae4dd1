// Which campaign is served first, and what `status` says of one that waits.
#include "common/benchmark/job.h"
#include "tests/server/fixture.h"

namespace hailstone {
namespace {

using testing::HasSubstr;

class PrioritiesTest : public CoordinatorFixture {
 protected:
  uint64_t SubmitBlock() { return rig_.Submit(RangeJob(kBlockFrom, kBlockTo)).id(); }

  uint64_t SubmitSort(bool stays_open = false) {
    v1::SubmitRequest request;
    v1::BenchmarkJob& job = *request.mutable_job()->mutable_benchmark();
    job.set_stays_open(stays_open);
    job.add_runs()->mutable_radix_sort()->set_n(uint64_t{1} << 28);
    return Must(rig_->Submit(request)).id();
  }

  void Sort(const Member& member) {
    const v1::Lease lease = rig_.Take(member);
    ASSERT_EQ(lease.kind(), "radix-sort");
    v1::Progress progress;
    progress.set_end_task(1);
    *progress.mutable_benchmark()->mutable_ran() = benchmark::WithDefaults(lease.benchmark());
    progress.mutable_benchmark()->set_verified(true);
    rig_.Send(member, ReportOf(lease, 0, progress));
  }

  void SetPriority(uint64_t campaign, int32_t priority) {
    v1::ControlRequest request;
    request.set_campaign_id(campaign);
    request.set_action(v1::ControlRequest::ACTION_PRIORITY);
    request.set_priority(priority);
    EXPECT_EQ(Must(rig_->Control(request)).priority(), priority);
  }

  Member ann_ = rig_.Join("ann", /*trusted=*/true);
};

TEST_F(PrioritiesTest, TheHighestIsServedFirstAndThenTheOldest) {
  for (int campaigns = 0; campaigns < 4; ++campaigns) SubmitBlock();
  SetPriority(1, -1);
  SetPriority(4, 2);
  rig_.Restart();
  for (const uint64_t campaign : {4, 2, 3, 1}) {
    for (int lease = 0; lease < 4; ++lease) EXPECT_EQ(DoOne(ann_).campaign_id(), campaign);
  }
}

TEST_F(PrioritiesTest, APriorityGoesBeforeABenchmark) {
  SubmitSort();
  SetPriority(SubmitBlock(), 1);
  EXPECT_EQ(rig_.Take(ann_).campaign_id(), 2);
  EXPECT_THAT(rig_.Campaign(1).holdup(), HasSubstr("campaign 2, which has a higher priority"));
}

TEST_F(PrioritiesTest, OneWorkerLeavesItsLeaseForAHigherCampaign) {
  const Member bob = rig_.Join("bob");
  SubmitBlock();
  const v1::Lease anns = rig_.Take(ann_);
  const v1::Lease bobs = rig_.Take(bob);
  SubmitBlock();
  EXPECT_FALSE(Report(ann_, anns, 0, {0, 2}).stop());
  SetPriority(2, 1);
  EXPECT_TRUE(Report(ann_, anns, 1, {2, 4}).stop());
  rig_.Send(ann_, HandBack(anns));
  EXPECT_EQ(rig_.Take(ann_).campaign_id(), 2);
  EXPECT_FALSE(Report(bob, bobs, 0, {16, 18}).stop());
  EXPECT_EQ(rig_.Campaign(1).work_done(), kBlockNumbers * 6 / 64);
}

TEST_F(PrioritiesTest, AWaitingCampaignNamesTheOneAheadAndTheRemedy) {
  SubmitBlock();
  SubmitBlock();
  EXPECT_THAT(rig_.Campaign(1).holdup(), HasSubstr("the next worker that asks"));
  rig_.Take(ann_);
  EXPECT_EQ(rig_.Campaign(2).holdup(),
            "it waits behind campaign 1, which is older: `hailstone priority 2 1` puts it first");
  SubmitSort();
  rig_.Take(ann_);
  EXPECT_THAT(rig_.Campaign(2).holdup(), HasSubstr("campaign 3, which is a benchmark"));
}

TEST_F(PrioritiesTest, ACampaignThatNobodyTakesSaysWhy) {
  SubmitBlock();
  SubmitBlock();
  rig_.Send(ann_, HandBack(rig_.Take(ann_), "too little memory"));
  EXPECT_EQ(rig_.Campaign(1).holdup(), "every connected worker has declined: too little memory");
  v1::AcquireRequest only_the_first;
  only_the_first.set_worker_id(ann_.hello.worker_id());
  only_the_first.set_campaign_id(1);
  Must(rig_->Acquire(ann_.token, only_the_first));
  EXPECT_THAT(rig_.Campaign(2).holdup(), HasSubstr("keep to another campaign"));
  rig_.Wait(21);
  EXPECT_THAT(rig_.Campaign(2).holdup(), HasSubstr("no worker"));
}

TEST_F(PrioritiesTest, ABenchmarkStaysOpenForLaterDevicesAndHoldsNothingUp) {
  SubmitSort(/*stays_open=*/true);
  Sort(ann_);
  EXPECT_TRUE(rig_.Ask(ann_).idle());
  rig_.Wait(100);
  EXPECT_EQ(rig_.Campaign().state(), "running");
  EXPECT_THAT(rig_.Campaign().holdup(), HasSubstr("stays open"));
  EXPECT_THAT(rig_.Events("stall"), testing::IsEmpty());

  SubmitBlock();
  const v1::Lease search = rig_.Take(ann_);
  Sort(rig_.Join("bob"));
  EXPECT_FALSE(Report(ann_, search, 0, {0, 2}).stop());
  EXPECT_EQ(rig_.Campaign().work_done(), 2);
  rig_.Control(1, v1::ControlRequest::ACTION_CANCEL);
  EXPECT_EQ(rig_.Take(rig_.Join("cy")).kind(), "collatz");
}

}  // namespace
}  // namespace hailstone
