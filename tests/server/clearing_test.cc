// A lease whose last report its device's checks have yet to clear.
#include "tests/server/fixture.h"

namespace hailstone {
namespace {

Policy OneLeasePolicy() {
  Policy policy = SmallPolicy();
  policy.first_lease_numbers = kBlockNumbers;
  return policy;
}

class ClearingTest : public CoordinatorFixture {
 protected:
  ClearingTest() : CoordinatorFixture(OneLeasePolicy()) {
    rig_.Submit(RangeJob(kBlockFrom, kBlockTo));
    lease_ = rig_.Take(tom_);
    v1::Progress progress = Device().Compute(lease_, TasksOf(lease_));
    progress.set_uncleared(true);
    EXPECT_FALSE(rig_.Send(tom_, ReportOf(lease_, 0, progress)).stop());
  }

  v1::ReportRequest Clearing() const {
    v1::Progress nothing;
    nothing.set_first_task(lease_.end_task());
    nothing.set_end_task(lease_.end_task());
    return ReportOf(lease_, 1, nothing);
  }

  v1::ReportResponse::Outcome Clear() { return rig_.Send(tom_, Clearing()).outcome(); }

  absl::StatusOr<v1::AcquireResponse> AskWith(const Member& member, v1::ReportRequest clearing) {
    v1::AcquireRequest request;
    request.set_worker_id(member.hello.worker_id());
    request.add_clearings()->Swap(&clearing);
    return rig_->Acquire(member.token, request);
  }

  void ExpectDoneAgain() {
    EXPECT_EQ(rig_.Campaign().work_done(), 0);
    EXPECT_EQ(Clear(), v1::ReportResponse::OUTCOME_REFUSED);
    EXPECT_FALSE(IsQuarantined(tom_));
    DoAll({tom_});
    EXPECT_EQ(rig_.Campaign().collatz().verified_to(), ToDecimal(kBlockTo));
  }

  Member tom_ = rig_.Join("tom", /*trusted=*/true);
  v1::Lease lease_;
};

TEST_F(ClearingTest, IsSearchedAtOnceAndVerifiedOnlyOnceItIsCleared) {
  rig_.Restart();
  rig_.Wait(20);
  EXPECT_THAT(rig_.Renew(tom_, {lease_}).stop_lease_ids(), testing::IsEmpty());
  rig_.Wait(20);
  EXPECT_FALSE(rig_.Ask(tom_, {lease_}).idle());
  EXPECT_EQ(rig_.Campaign().state(), "running");
  EXPECT_EQ(rig_.Campaign().collatz().searched_to(), ToDecimal(kBlockTo));
  EXPECT_EQ(rig_.Campaign().collatz().verified_to(), ToDecimal(kBlockFrom));
  EXPECT_THAT(rig_.Problems(), testing::IsEmpty());
  EXPECT_EQ(Clear(), v1::ReportResponse::OUTCOME_ACCEPTED);
  EXPECT_EQ(Clear(), v1::ReportResponse::OUTCOME_REPEATED);
  EXPECT_EQ(rig_.Campaign().state(), "done");
  EXPECT_EQ(rig_.Campaign().collatz().verified_to(), ToDecimal(kBlockTo));
}

TEST_F(ClearingTest, IsClearedByARequestForALease) {
  for (const auto outcome :
       {v1::ReportResponse::OUTCOME_ACCEPTED, v1::ReportResponse::OUTCOME_REPEATED}) {
    const v1::AcquireResponse response = Must(AskWith(tom_, Clearing()));
    ASSERT_EQ(response.verdicts_size(), 1);
    EXPECT_EQ(response.verdicts(0).outcome(), outcome);
    EXPECT_TRUE(response.idle());
    EXPECT_EQ(rig_.Campaign().collatz().verified_to(), ToDecimal(kBlockTo));
  }
}

TEST_F(ClearingTest, ARequestForALeaseCarriesNoOtherReportAndNoneOfAnotherOwners) {
  std::vector<v1::ReportRequest> others(4, Clearing());
  others[0].mutable_progress()->set_first_task(0);
  others[1].mutable_progress()->mutable_collatz()->add_witnesses("27");
  others[2].set_hand_back(true);
  others[3].mutable_fault();
  for (const v1::ReportRequest& other : others) {
    EXPECT_TRUE(absl::IsInvalidArgument(AskWith(tom_, other).status()));
  }
  EXPECT_TRUE(absl::IsPermissionDenied(AskWith(rig_.Join("bob"), Clearing()).status()));
  EXPECT_EQ(rig_.Campaign().collatz().verified_to(), ToDecimal(kBlockFrom));
}

TEST_F(ClearingTest, IsDoneAgainIfItIsHandedBack) {
  rig_.Send(rig_.Sibling(tom_), HandBack(lease_));
  ExpectDoneAgain();
}

TEST_F(ClearingTest, IsDoneAgainIfItLapses) {
  rig_.Wait(31);
  ExpectDoneAgain();
}

TEST_F(ClearingTest, IsDoneAgainIfASearchTakesOverTheLedger) {
  Must(rig_->AdoptLocalOwner());
  ExpectDoneAgain();
}

TEST_F(ClearingTest, CannotBeKeptForEver) {
  for (int renewal = 0; renewal < 4; ++renewal) {
    rig_.Wait(20);
    rig_.Renew(tom_, {lease_});
  }
  EXPECT_EQ(rig_.Take(rig_.Join("bob")).first_task(), lease_.first_task());
}

}  // namespace
}  // namespace hailstone
