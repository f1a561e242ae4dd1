#include "server/core/context.h"
#include "tests/server/fixture.h"

namespace hailstone {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class EventsTest : public CoordinatorFixture {
 protected:
  void SubmitBlock() { rig_.Submit(RangeJob(kBlockFrom, kBlockTo)); }

  Member ann_ = rig_.Join("ann");
};

TEST_F(EventsTest, WorkersJoinLeaveFallSilentAndComeBack) {
  rig_.Join("bob");
  Must(rig_->Hello(ann_.token, ann_.hello));
  v1::RenewRequest leaving;
  leaving.set_worker_id(ann_.hello.worker_id());
  leaving.set_leaving(true);
  Must(rig_->Renew(ann_.token, leaving));
  rig_.Wait(200);
  rig_.Ask(ann_);
  EXPECT_THAT(rig_.Events("join"),
              ElementsAre("ann-host (ann) joined with Acme One",
                          "bob-host (bob) joined with Acme One", "ann-host (ann) is back"));
  EXPECT_THAT(rig_.Events("departure"),
              ElementsAre("ann-host (ann) left", "bob-host (bob) has fallen silent"));
}

TEST_F(EventsTest, TheCoordinatorsOwnDowntimeIsNobodysDeparture) {
  rig_.Restart([&] { rig_.JumpClock(86'400); });
  rig_.Wait(5);
  EXPECT_THAT(rig_.Events("departure"), IsEmpty());
}

TEST_F(EventsTest, ACampaignTellsEachChangeOnce) {
  SubmitBlock();
  rig_.Control(1, v1::ControlRequest::ACTION_PAUSE);
  rig_.Control(1, v1::ControlRequest::ACTION_PAUSE);
  rig_.Control(1, v1::ControlRequest::ACTION_RESUME);
  DoAll({ann_});
  rig_.Wait(3);
  rig_.Control(1, v1::ControlRequest::ACTION_EXTEND, kBlockTo + 1000);
  rig_.Control(1, v1::ControlRequest::ACTION_CANCEL);
  EXPECT_THAT(rig_.Events("campaign"),
              ElementsAre(StartsWith("campaign 1 (collatz) is new: records from"),
                          "campaign 1 is paused", "campaign 1 runs again", "campaign 1 is done",
                          "campaign 1 is extended to 15201000", "campaign 1 runs again",
                          "campaign 1 is cancelled"));
}

TEST_F(EventsTest, ALapseAFaultAndAConvictionNameTheirOwner) {
  SubmitBlock();
  rig_.Take(ann_);
  rig_.Wait(31);
  EXPECT_THAT(rig_.Events("lapse"), ElementsAre(StartsWith("ann-host (ann) let a lease lapse")));

  const v1::Lease lease = rig_.Take(ann_);
  rig_.Send(ann_, FaultIn(lease, lease));
  rig_.Send(ann_, FaultIn(lease, lease));
  EXPECT_THAT(rig_.Events("fault"), ElementsAre(AllOf(HasSubstr("ann"), HasSubstr("spot check"))));

  DoOne(rig_.Join("eve"), Conduct::kForgesARecord);
  EXPECT_THAT(rig_.Events("conviction"),
              ElementsAre(StartsWith("quarantined a device of eve: it reported the hit")));
  EXPECT_THAT(rig_.Events("record"), IsEmpty());
}

TEST_F(EventsTest, AWorkersReasonsShowNoneOfItsPaths) {
  const std::string reason = "'/home/Ann Lee/.cache/k.cl':3 and /tmp gave 1/2 / 4 numbers/s";
  const std::string shown = "[path] [path] and [path] gave 1/2 / 4 numbers/s";
  SubmitBlock();
  const v1::Lease lease = rig_.Take(ann_);
  v1::ReportRequest fault = FaultIn(lease, lease);
  fault.mutable_fault()->set_reason(reason);
  rig_.Send(ann_, fault);
  rig_.Send(ann_, HandBack(rig_.Take(ann_), reason));
  EXPECT_THAT(rig_.Events("fault"), ElementsAre(HasSubstr(shown)));
  EXPECT_THAT(rig_.Campaign().holdup(), HasSubstr("declined: " + shown));
  EXPECT_EQ(rig_.CountRows("leases WHERE note LIKE '%home%'"), 0);
}

TEST_F(EventsTest, AnOrderThatLeavesAnOwnerAsItWasIsNoNews) {
  using Change = v1::OwnerChange;
  for (const auto action : {Change::ACTION_APPROVE, Change::ACTION_DISTRUST, Change::ACTION_UNBAN,
                            Change::ACTION_BAN, Change::ACTION_BAN, Change::ACTION_UNBAN}) {
    rig_.Change("ann", action);
  }
  EXPECT_THAT(rig_.Events("owner"), ElementsAre("ann is banned", "ann is no longer banned"));
}

TEST_F(EventsTest, AStallIsToldOnceWithItsReasonAndSoIsItsEnd) {
  SubmitBlock();
  rig_.Wait(85);
  EXPECT_THAT(rig_.Events("stall"), IsEmpty());
  rig_.Wait(100);
  DoOne(ann_);
  rig_.Wait(1);
  rig_.Control(1, v1::ControlRequest::ACTION_PAUSE);
  rig_.Wait(100);
  EXPECT_THAT(rig_.Events("stall"),
              ElementsAre("campaign 1 has stalled: no worker that can do it is connected",
                          "campaign 1 moves again"));
}

TEST_F(EventsTest, ANewRecordIsToldOnceToTheOperatorAndToItsFinder) {
  rig_.ForgetPublishedStarts();
  SubmitBlock();
  DoAll({ann_});
  const std::vector<std::string> told = rig_.Events("record");
  EXPECT_THAT(
      told,
      Contains(StartsWith("ann found a new record in campaign 1: 14934241 has a delay of 691")));
  const Member bob = rig_.Join("bob");
  DoAll({bob});
  ASSERT_EQ(rig_.Events("record"), told);
  EXPECT_EQ(rig_.StandingOf(ann_).latest_record(), told.back());
  EXPECT_EQ(rig_.StandingOf(bob).latest_record(), "");
  EXPECT_EQ(rig_.Owner("ann").new_records(), told.size());
  EXPECT_EQ(Must(rig_->GetStatus({})).new_records(), told.size());
}

TEST_F(EventsTest, APublishedRecordIsNoNews) {
  SubmitBlock();
  DoAll({ann_});
  ASSERT_THAT(rig_.Records(), ElementsAre(14'934'241));
  EXPECT_THAT(rig_.Events("record"), IsEmpty());
}

TEST_F(EventsTest, AnEventIsAsDurableAsWhatItTellsOf) {
  SubmitBlock();
  EXPECT_FALSE(rig_->Batch([&] {
                     rig_.Control(1, v1::ControlRequest::ACTION_CANCEL);
                     throw Failure(absl::AbortedError("power cut before the commit"));
                   })
                   .ok());
  rig_.Restart();
  EXPECT_THAT(rig_.Events("campaign"), ElementsAre(HasSubstr("is new")));
}

TEST_F(EventsTest, AFloodOfOneKindPushesOutOnlyItsOwn) {
  SubmitBlock();
  Must(rig_->Change([](Context& context) {
    for (int64_t number = 0; number < kEventsKeptOfEachKind + 5; ++number) {
      context.Tell({.kind = EventKind::kJoin, .message = std::to_string(number)});
    }
  }));
  EXPECT_EQ(rig_.CountRows("events"), kEventsKeptOfEachKind + 1);
  EXPECT_EQ(rig_.Events("join").front(), "5");
  EXPECT_EQ(rig_.Events("campaign").size(), 1);
}

TEST_F(EventsTest, TheyComeOldestFirstInPages) {
  rig_.Wait(7);
  SubmitBlock();
  v1::EventsRequest request;
  request.set_limit(1);
  const v1::EventsResponse page = Must(rig_->ListEvents(request));
  ASSERT_EQ(page.events_size(), 1);
  const v1::Event& join = page.events(0);
  EXPECT_EQ(join.owner(), "ann");
  EXPECT_FALSE(join.notable());
  request.set_after_id(join.id());
  const v1::Event campaign = Must(rig_->ListEvents(request)).events(0);
  EXPECT_EQ(campaign.id(), page.latest_id());
  EXPECT_EQ(campaign.time(), join.time() + 7);
  EXPECT_EQ(campaign.campaign_id(), 1);
  EXPECT_TRUE(campaign.notable());
  request.set_kind("gossip");
  EXPECT_THAT(rig_->ListEvents(request), FailsWith(absl::StatusCode::kInvalidArgument, "record"));
}

}  // namespace
}  // namespace hailstone
