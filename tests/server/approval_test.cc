// How a stranger earns approval and loses it, who is drawn for its audits, and what it is told.
#include "common/collatz/codec.h"
#include "server/core/planner.h"
#include "server/trust/draws.h"
#include "tests/server/fixture.h"

namespace hailstone {
namespace {

using testing::HasSubstr;

TEST(AllotTest, EachTaskFallsToAnOwnerInProportionToItsWeight) {
  const std::vector<Auditor> auditors = {{{1}, 1}, {{2}, 2}, {{3}, 7}};
  constexpr int kThrows = 1000;
  for (const double circle_tasks : {0.0, 100.0, 1e12}) {
    for (const int64_t task : {50, 63, 69}) {
      std::map<int64_t, int> wins;
      for (int dice = 0; dice < kThrows; ++dice) {
        const auto allotments =
            draws::Allot({50, 70}, auditors, circle_tasks, (dice + 0.5) / kThrows);
        ASSERT_EQ(allotments.back().end_task, 70);
        ++wins[std::ranges::upper_bound(allotments, task, {}, &draws::Allotment::end_task)
                   ->owner.value];
      }
      for (const auto& [owner, weight] : auditors) EXPECT_NEAR(wins[owner.value], 100 * weight, 1);
    }
  }
}

// Leases of four tasks, so that a block has sixteen.
class ApprovalTest : public CoordinatorFixture {
 protected:
  static Policy ShortLeases() {
    Policy policy = SmallPolicy();
    policy.longest_lease_ms = 0;
    policy.first_lease_numbers = kBlockNumbers / 16;
    policy.recheck_share = 1;
    return policy;
  }
  ApprovalTest() : CoordinatorFixture(ShortLeases()) {
    ApproveAfter(2);
    rig_.Submit(RangeJob(kBlockFrom, kBlockTo));
  }

  void ApproveAfter(uint32_t leases) {
    v1::SettingsChange change;
    change.set_approve_after(leases);
    ASSERT_EQ(Must(rig_->Configure(change)).approve_after(), leases);
  }
  void Confirm(const Member& member, int leases) {
    for (int lease = 0; lease < leases; ++lease) {
      DoOne(member);
      DoOne(trusted_);
    }
  }
  // So that it is not drawn. It is back with its next call.
  void SendTrustedAway() {
    v1::RenewRequest goodbye;
    goodbye.set_worker_id(trusted_.hello.worker_id());
    goodbye.set_leaving(true);
    Must(rig_->Renew(trusted_.token, goodbye));
    rig_.Wait(1);
  }
  // Works honestly, with the auditor, until a lease has a witness to leave out.
  v1::Lease WithholdAWitness(const Member& member, const Member& auditor) {
    while (true) {
      v1::Lease lease = rig_.Take(member);
      const v1::CollatzFindings truth = Device().Compute(lease, TasksOf(lease)).collatz();
      Report(member, lease, 0, TasksOf(lease), Conduct::kDropsOneStart);
      if (truth.witnesses_size() > truth.hits_size()) return lease;
      DoOne(auditor);
    }
  }
  // The draw then falls to it, all but surely.
  void MakeHeavy(const std::string& owner) {
    rig_.Alter("UPDATE owners SET recent_work = iif(name = '" + owner + "', 1e6, 0)");
    rig_.Wait(1);
  }
  v1::AcquireResponse AskFor(const Member& member, uint64_t campaign) {
    v1::AcquireRequest request;
    request.set_worker_id(member.hello.worker_id());
    request.set_campaign_id(campaign);
    return Must(rig_->Acquire(member.token, request));
  }
  int64_t Deserters() const { return rig_.CountRows("owners WHERE desertions > 0"); }
  bool IsApproved(const Member& member) { return !rig_.StandingOf(member).unapproved(); }
  v1::Contribution ContributionOf(const Member& member) {
    return Must(rig_->GetAccount(member.token)).contribution();
  }

  Member trusted_ = rig_.Join("me", /*trusted=*/true);
  Member sam_ = rig_.Enrol("sam");
  Member tom_ = rig_.Enrol("tom");
};

TEST_F(ApprovalTest, IsEarnedAndLetsStrangersConfirmEachOther) {
  Confirm(sam_, 1);
  EXPECT_THAT(ContributionOf(sam_).way_to_approval(),
              HasSubstr("2 confirmed leases of real size, of which it has 1"));
  Confirm(sam_, 1);
  EXPECT_TRUE(IsApproved(sam_));
  EXPECT_EQ(ContributionOf(sam_).way_to_approval(), "");
  Confirm(tom_, 2);
  SendTrustedAway();
  DoAll({sam_, tom_});
  EXPECT_EQ(rig_.Campaign().collatz().verified_to(), ToDecimal(kBlockTo));
  EXPECT_EQ(rig_.Campaign().work_computed_twice(), kBlockNumbers);
  // It may still have taken the name of somebody whom the operator means to trust.
  v1::InviteRequest invitation;
  invitation.set_owner("sam");
  EXPECT_THAT(rig_->Invite(invitation),
              FailsWith(absl::StatusCode::kInvalidArgument, "enrolled itself"));
}

TEST_F(ApprovalTest, SmallLeasesCountInProportion) {
  for (int round = 0; round < 3; ++round) {
    const v1::Lease lease = rig_.Take(sam_);
    const int64_t first = TasksOf(lease).first;
    Report(sam_, lease, 0, {first, first + 1});
    rig_.Send(sam_, HandBack(lease));
    while (rig_.Campaign().pending_audits() > 0) DoOne(trusted_);
  }
  EXPECT_EQ(rig_.StandingOf(sam_).confirmed_leases(), 3);
  EXPECT_THAT(ContributionOf(sam_).way_to_approval(), HasSubstr("of which it has 1.5"));
}

TEST_F(ApprovalTest, TheOperatorCanTurnItOffAndWithdrawIt) {
  ApproveAfter(0);
  Confirm(sam_, 3);
  EXPECT_FALSE(IsApproved(sam_));
  ApproveAfter(3);
  EXPECT_TRUE(IsApproved(sam_));
  SendTrustedAway();
  DoOne(tom_);
  const v1::Lease audit = rig_.Take(sam_);
  EXPECT_EQ(rig_.Change("sam", v1::OwnerChange::ACTION_UNAPPROVE).state(), "unapproved");
  Report(sam_, audit, 0, TasksOf(audit));
  EXPECT_EQ(rig_.StandingOf(tom_).confirmed_leases(), 0);
  DoOne(trusted_);
  Confirm(sam_, 4);
  EXPECT_EQ(ContributionOf(sam_).way_to_approval(), "the operator's `approve`");
  EXPECT_EQ(rig_.Change("sam", v1::OwnerChange::ACTION_APPROVE).state(), "active");
}

TEST_F(ApprovalTest, IsLostByHandingBackOrDroppingAuditsAndEarnedAgain) {
  Confirm(sam_, 2);
  SendTrustedAway();
  DoOne(tom_);
  for (int dodge = 0; dodge < 8; ++dodge) {
    ASSERT_TRUE(IsApproved(sam_)) << dodge;
    const v1::Lease lease = rig_.Take(sam_);
    if (dodge % 2 == 0) {
      rig_.Send(sam_, HandBack(lease));
    } else {
      rig_.Wait(31);
    }
  }
  EXPECT_FALSE(IsApproved(sam_));
  EXPECT_THAT(rig_.Events("owner").back(), HasSubstr("sam has lost approval"));
  DoOne(trusted_);
  Confirm(sam_, 2);
  EXPECT_TRUE(IsApproved(sam_));
}

TEST_F(ApprovalTest, AskingFirstWinsNoAuditAndOneThatIsLeftIsDrawnAgain) {
  Confirm(sam_, 2);
  const Member friend_of_tom = rig_.Enrol("friend");
  rig_.Alter("UPDATE owners SET unapproved = 0 WHERE name = 'friend'");
  SendTrustedAway();
  const v1::Lease lease = DoOne(tom_);
  const v1::Lease other = rig_.Take(friend_of_tom);
  EXPECT_EQ(other.first_task(), lease.end_task());
  rig_.Wait(21);  // Sam has fallen silent.
  EXPECT_EQ(rig_.Take(friend_of_tom, {other}).first_task(), lease.first_task());
}

TEST_F(ApprovalTest, ATrustedOwnersOwnWorkWeighsInTheDraw) {
  rig_.Alter("UPDATE owners SET unapproved = 0");
  DoOne(trusted_);
  const v1::Lease lease = DoOne(sam_);
  EXPECT_EQ(rig_.Take(tom_).first_task(), lease.end_task());
  EXPECT_EQ(rig_.Take(trusted_).first_task(), lease.first_task());
}

TEST_F(ApprovalTest, ATrustedDeviceConvictsBothOfAFalsePair) {
  Confirm(sam_, 2);
  Confirm(tom_, 2);
  SendTrustedAway();
  const v1::Lease lease = WithholdAWitness(sam_, tom_);
  ASSERT_EQ(DoOne(tom_, Conduct::kDropsOneStart).first_task(), lease.first_task());
  ASSERT_EQ(rig_.Campaign().pending_audits(), 0);
  // A newcomer comes first.
  const v1::Lease newcomers = DoOne(rig_.Enrol("una"));
  EXPECT_EQ(DoOne(trusted_).first_task(), newcomers.first_task());
  DoAll({trusted_});
  EXPECT_TRUE(IsQuarantined(sam_) && IsQuarantined(tom_));
  EXPECT_FALSE(IsApproved(sam_));
}

TEST_F(ApprovalTest, AStrangerCannotTakeBackALeaseThatIsUnderAudit) {
  const v1::Lease lease = WithholdAWitness(sam_, trusted_);
  rig_.Send(sam_, FaultIn(lease, lease));
  DoOne(trusted_);
  EXPECT_TRUE(IsQuarantined(sam_));
}

TEST_F(ApprovalTest, AStrangerCannotChooseALaterCampaign) {
  rig_.Submit(RangeJob(kBlockTo, kBlockTo + 300'000));
  rig_.Alter("UPDATE owners SET unapproved = 0");
  EXPECT_THAT(AskFor(sam_, 2).withheld(), HasSubstr("passes over campaign 1"));
  rig_.Send(sam_, HandBack(rig_.Take(sam_), "no memory"));
  EXPECT_FALSE(rig_.Ask(sam_).has_lease());
  EXPECT_TRUE(AskFor(trusted_, 2).has_lease());
}

TEST_F(ApprovalTest, ADrawnAuditComesBeforeTheOrderOfCampaigns) {
  rig_.Alter("UPDATE owners SET unapproved = 0");
  const v1::Lease lease = DoOne(sam_);
  MakeHeavy("me");
  rig_.Take(tom_);
  rig_.Submit(RangeJob(kBlockTo, kBlockTo + 300'000));
  rig_.Alter("UPDATE campaigns SET priority = 1 WHERE id = 2");
  const v1::Lease audit = rig_.Take(trusted_);
  EXPECT_EQ(audit.campaign_id(), 1);
  EXPECT_EQ(audit.first_task(), lease.first_task());
  EXPECT_THAT(rig_.Renew(trusted_, {audit}).stop_lease_ids(), testing::IsEmpty());
}

TEST_F(ApprovalTest, AnOwnerWhoIsBusyPastADrawsDeadlineIsNoDeserter) {
  const Member una = rig_.Enrol("una");
  rig_.Alter("UPDATE owners SET unapproved = 0");
  rig_.Take(una);
  DoOne(sam_);
  MakeHeavy("una");
  rig_.Take(tom_);
  rig_.Alter("UPDATE audit_queue SET drawn_until_ms = 0");
  rig_.Wait(2);
  EXPECT_EQ(rig_.CountRows("audit_queue WHERE drawn IS NOT NULL"), 0);
  EXPECT_EQ(Deserters(), 0);
}

TEST_F(ApprovalTest, APausedCampaignMakesNoDeserters) {
  rig_.Enrol("una");
  rig_.Alter("UPDATE owners SET unapproved = 0");
  DoOne(sam_);
  MakeHeavy("una");
  DoOne(tom_);
  rig_.Control(1, v1::ControlRequest::ACTION_PAUSE);
  rig_.Wait(200);
  rig_.Control(1, v1::ControlRequest::ACTION_RESUME);
  rig_.Wait(2);
  EXPECT_EQ(Deserters(), 0);
}

TEST_F(ApprovalTest, AnAuditorThatTakesBackItsPieceLeavesTheRestOfTheDraw) {
  const Member una = rig_.Enrol("una");
  rig_.Alter("UPDATE owners SET unapproved = 0");
  const int64_t first = TasksOf(DoOne(sam_)).first;
  MakeHeavy("tom");
  const v1::Lease piece = rig_.Take(tom_);
  Report(tom_, piece, 0, {first, first + 1});
  rig_.Send(tom_, HandBack(piece));
  rig_.Alter("UPDATE audit_queue SET drawn = NULL");
  MakeHeavy("una");
  const v1::Lease rest = rig_.Take(una);
  ASSERT_EQ(rest.first_task(), first + 1);
  rig_.Send(tom_, FaultIn(piece, piece));
  EXPECT_EQ(Deserters(), 1);
  EXPECT_THAT(rig_.Renew(una, {rest}).stop_lease_ids(), testing::IsEmpty());
  Report(una, rest, 0, TasksOf(rest));
  EXPECT_EQ(rig_.StandingOf(sam_).confirmed_leases(), 0);
  EXPECT_EQ(TasksOf(DoOne(una)), (TaskRange{first, first + 1}));
  EXPECT_EQ(rig_.StandingOf(sam_).confirmed_leases(), 1);
  rig_.Send(una, FaultIn(rest, rest));
  EXPECT_EQ(rig_.StandingOf(sam_).confirmed_leases(), 1);
}

TEST_F(ApprovalTest, AConvictedStrangersTasksStayWithWhoeverWasDrawn) {
  const Member una = rig_.Enrol("una");
  rig_.Alter("UPDATE owners SET unapproved = 0");
  const v1::Lease lease = DoOne(sam_);
  MakeHeavy("una");
  const v1::Lease decoy = rig_.Take(sam_);
  const v1::Lease toms = rig_.Take(tom_);
  v1::Progress forged = Device().Compute(decoy, TasksOf(decoy));
  forged.mutable_collatz()->add_witnesses("4");
  rig_.Send(sam_, ReportOf(decoy, 0, forged));
  ASSERT_TRUE(IsQuarantined(sam_));
  EXPECT_NE(rig_.Take(tom_, {toms}).first_task(), lease.first_task());
  EXPECT_EQ(DoOne(una).first_task(), lease.first_task());
  // Una's computation is now the first, and waits for a second.
  EXPECT_EQ(rig_.Owner("sam").credit(), 0);
  EXPECT_EQ(rig_.Owner("una").credit(), kBlockNumbers / 16);
  EXPECT_EQ(rig_.Campaign().work_computed_twice(), 0);
}

TEST_F(ApprovalTest, SurvivesAStopOfEveryDeviceOfAMachine) {
  Confirm(sam_, 2);
  std::vector<std::pair<Member, v1::Lease>> running;
  for (int device = 0; device < 8; ++device) {
    const Member member = rig_.Sibling(sam_);
    running.emplace_back(member, rig_.Take(member));
  }
  for (const auto& [member, lease] : running) rig_.Send(member, HandBack(lease));
  EXPECT_TRUE(IsApproved(sam_));
}

TEST_F(ApprovalTest, AnOwnerIsToldItsRankAndWhatItsWorkWaitsFor) {
  Confirm(sam_, 1);
  DoOne(trusted_);
  DoOne(sam_);
  rig_.Wait(5);
  const v1::Contribution told = rig_.StandingOf(sam_).contribution();
  EXPECT_EQ(told.DebugString(), ContributionOf(sam_).DebugString());
  EXPECT_EQ(told.rank(), 2);
  EXPECT_EQ(told.ranked_owners(), 2);
  EXPECT_EQ(told.verified_credit(), kBlockNumbers / 16);
  EXPECT_EQ(told.waiting_credit(), kBlockNumbers / 16);
  EXPECT_THAT(told.waits_for(), HasSubstr("another owner's audit"));
  EXPECT_EQ(ContributionOf(tom_).rank(), 0);
  rig_.Wait(21);
  EXPECT_THAT(ContributionOf(sam_).waits_for(), HasSubstr("no other approved owner is connected"));
  rig_.Control(1, v1::ControlRequest::ACTION_CANCEL);
  EXPECT_THAT(ContributionOf(sam_).waits_for(), HasSubstr("paused or cancelled"));
}

TEST_F(ApprovalTest, OnlyAShareThatIsAskedForSparesWorkAndTheRecordsSaySo) {
  const auto set_share = [&](std::optional<double> percent) {
    v1::ControlRequest request;
    request.set_campaign_id(1);
    request.set_action(v1::ControlRequest::ACTION_AUDIT);
    if (percent) request.set_audit_percent(*percent);
    return rig_->Control(request);
  };
  const Member ann = rig_.Join("ann");
  Confirm(sam_, 2);
  rig_.Alter("UPDATE standings SET confirmed_leases = 1000, confirmed_work = 1e12");
  Confirm(ann, 1);
  EXPECT_EQ(rig_.Campaign().work_computed_twice(), kBlockNumbers * 3 / 16);
  EXPECT_FALSE(set_share(101).ok());
  EXPECT_EQ(Must(set_share(0)).audit_percent(), 0);
  DoOne(ann);
  DoOne(sam_);
  EXPECT_EQ(rig_.Campaign().pending_audits(), 1);
  EXPECT_FALSE(Must(set_share({})).has_audit_percent());
  DoAll({ann, trusted_});
  EXPECT_EQ(rig_.Campaign().work_untrusted_once(), kBlockNumbers / 16);
  EXPECT_TRUE(rig_.Answer().at(0).untrusted_once());
  rig_.Change("ann", v1::OwnerChange::ACTION_BAN_AND_VOID);
  DoAll({trusted_});
  EXPECT_EQ(rig_.Campaign().work_untrusted_once(), 0);
  EXPECT_FALSE(rig_.Answer().at(0).untrusted_once());
  rig_.Alter("UPDATE standings SET confirmed_leases = 0");  // No audits stand behind so many.
}

class UnwitnessedTest : public CoordinatorFixture {
 protected:
  UnwitnessedTest() : CoordinatorFixture(SmallPolicy(/*witnessed=*/false)) {}

  v1::Lease Falsify(const Member& member) {
    v1::Lease lease = rig_.Take(member);
    v1::Progress progress = Device().Compute(lease, TasksOf(lease));
    progress.set_checksum(progress.checksum() + 1);
    rig_.Send(member, ReportOf(lease, 0, progress));
    return lease;
  }
};

TEST_F(UnwitnessedTest, TwoStrangersDoNotOutvoteATrustedOwner) {
  rig_.Submit(RangeJob(kBlockFrom, kBlockTo));
  const Member trusted = rig_.Join("me", /*trusted=*/true);
  const Member sam = rig_.Enrol("sam");
  const Member tom = rig_.Enrol("tom");
  rig_.Alter("UPDATE owners SET unapproved = 0, recent_work = 1e6 * (name = 'me')");
  const v1::Lease lease = Falsify(sam);
  ASSERT_EQ(TasksOf(DoOne(trusted)), TasksOf(lease));
  ASSERT_EQ(TasksOf(Falsify(tom)), TasksOf(lease));
  EXPECT_EQ(rig_.Campaign().work_computed_twice(), 0);
  EXPECT_EQ(rig_.Owner("sam").credit(), 0);
}

TEST_F(UnwitnessedTest, AFalseRateDoesNotHurryADrawInAnOldCampaign) {
  rig_.Submit(RangeJob(kBlockFrom, kBlockTo));
  rig_.JumpClock(int64_t{30} * 86'400);
  const Member sam = rig_.Enrol("sam");
  const Member tom = rig_.Enrol("tom");
  rig_.Enrol("una");
  rig_.Alter("UPDATE owners SET unapproved = 0, recent_work = 1e6 * (name = 'una')");
  DoOne(sam);
  rig_.Alter("UPDATE workers SET rate = 1e30");
  rig_.Wait(1);
  rig_.Take(tom);
  EXPECT_EQ(rig_.CountRows("audit_queue WHERE drawn_until_ms > 8 * 4 * 3600e3"), 1);
}

TEST_F(UnwitnessedTest, RecordsSayIfAnEarlierSearchHadWorkSpared) {
  rig_.Submit(RangeJob(1, 1000), /*audit_percent=*/0);
  const Member ann = rig_.Join("ann");
  rig_.Alter("UPDATE standings SET confirmed_leases = 1000, confirmed_work = 1e12");
  DoAll({ann});
  rig_.Alter("UPDATE standings SET confirmed_leases = 0");
  rig_.Submit(RangeJob(1000, 3000));
  DoAll({rig_.Join("me", /*trusted=*/true)});
  EXPECT_TRUE(rig_.Answer(2).at(0).untrusted_once());
}

}  // namespace
}  // namespace hailstone
