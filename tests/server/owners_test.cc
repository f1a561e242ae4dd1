// The operator's orders about owners, and what an owner sees of itself.
#include "tests/server/fixture.h"

namespace hailstone {
namespace {

using Code = absl::StatusCode;
using testing::ElementsAre;

class OwnersTest : public CoordinatorFixture {
 protected:
  OwnersTest() { rig_.Submit(RangeJob(kBlockFrom, kBlockTo)); }

  static v1::InviteRequest InvitationFor(const std::string& owner) {
    v1::InviteRequest invitation;
    invitation.set_owner(owner);
    return invitation;
  }

  Member ann_ = rig_.Join("ann");
  Member bob_ = rig_.Join("bob");
};

TEST_F(OwnersTest, OneStringIsWithdrawnWithoutTheOthers) {
  const v1::InviteResponse second = Must(rig_->Invite(InvitationFor("ann")));
  v1::OwnerChange change;
  change.set_action(v1::OwnerChange::ACTION_REVOKE_STRING);
  change.set_string_id(second.string_id());
  change.set_owner("bob");
  EXPECT_THAT(rig_->ChangeOwner(change), FailsWith(Code::kInvalidArgument, "no join string"));
  EXPECT_TRUE(rig_->Hello(second.token(), ann_.hello).ok());
  change.set_owner("ann");
  EXPECT_EQ(Must(rig_->ChangeOwner(change)).state(), "active");
  EXPECT_THAT(rig_->Hello(second.token(), ann_.hello),
              FailsWith(Code::kUnauthenticated, "revoked"));
  EXPECT_TRUE(rig_.Ask(ann_).has_lease());

  v1::OwnerRequest request;
  request.set_owner("ann");
  const v1::StringsResponse listed = Must(rig_->ListStrings(request));
  ASSERT_EQ(listed.strings_size(), 2);
  for (const v1::IssuedString& issued : listed.strings()) {
    EXPECT_EQ(issued.revoked(), issued.id() == second.string_id());
  }
}

TEST_F(OwnersTest, WorkIsAuditedOnceTrustIsTakenAway) {
  const Member cy = rig_.Join("cy", /*trusted=*/true);
  DoOne(cy);
  EXPECT_EQ(rig_.Campaign().pending_audits(), 0);
  EXPECT_FALSE(rig_.Change("cy", v1::OwnerChange::ACTION_DISTRUST).trusted());
  DoOne(cy);
  EXPECT_EQ(rig_.Campaign().pending_audits(), 1);
}

TEST_F(OwnersTest, ABanKeepsTheWorkAndTheStringsForTheDayThatItEnds) {
  DoOne(ann_);
  rig_.Take(ann_);
  const v1::Owner banned = rig_.Change("ann", v1::OwnerChange::ACTION_BAN);
  EXPECT_EQ(banned.state(), "banned");
  EXPECT_EQ(banned.credit(), kBlockNumbers / 4);
  EXPECT_EQ(rig_.Campaign().active_leases(), 0);
  EXPECT_THAT(rig_->Hello(ann_.token, ann_.hello), FailsWith(Code::kUnauthenticated, "banned"));
  EXPECT_THAT(rig_->Invite(InvitationFor("ann")), FailsWith(Code::kInvalidArgument, "unban"));
  EXPECT_EQ(rig_.Change("ann", v1::OwnerChange::ACTION_UNBAN).state(), "active");
  EXPECT_EQ(rig_.Take(ann_).first_task(), 16);
  EXPECT_THAT(rig_.Events("owner"), ElementsAre("ann is banned", "ann is no longer banned"));
}

TEST_F(OwnersTest, VoidingSparesWhatAnAuditConfirmed) {
  DoOne(ann_);
  DoOne(bob_);
  DoOne(ann_);
  EXPECT_EQ(rig_.Change("ann", v1::OwnerChange::ACTION_BAN_AND_VOID).credit(), kBlockNumbers / 4);
  EXPECT_EQ(rig_.Campaign().pending_audits(), 0);
  EXPECT_EQ(rig_.Take(bob_).first_task(), 16);
}

TEST_F(OwnersTest, VoidingTakesBackItsAuditsAndTheirCredit) {
  DoOne(ann_);
  DoOne(bob_);
  EXPECT_EQ(rig_.Change("bob", v1::OwnerChange::ACTION_BAN_AND_VOID).audit_credit(), 0);
  EXPECT_EQ(rig_.Campaign().pending_audits(), 1);
  EXPECT_EQ(rig_.Owner("ann").verified_credit(), 0);
}

TEST_F(OwnersTest, AnAuditEarnsCreditOfItsOwnKind) {
  DoOne(ann_);
  DoOne(bob_);
  EXPECT_EQ(rig_.Owner("ann").audit_credit(), 0);
  EXPECT_EQ(rig_.Owner("bob").credit(), 0);
  EXPECT_EQ(rig_.Owner("bob").audit_credit(), kBlockNumbers / 4);
  EXPECT_EQ(rig_.StandingOf(bob_).audit_credit(), kBlockNumbers / 4);
}

TEST_F(OwnersTest, AnAuditThatExposesACheatEarnsTheTasks) {
  DoOne(ann_, Conduct::kDropsOneStart);
  DoOne(bob_);
  EXPECT_EQ(rig_.Owner("bob").credit(), kBlockNumbers / 4);
  EXPECT_EQ(rig_.Owner("bob").audit_credit(), 0);
}

TEST_F(OwnersTest, AnAccountShowsItsOwnMachinesAndNoOthers) {
  DoOne(ann_);
  Member laptop = ann_;
  laptop.hello.set_name("laptop");
  rig_.Take(rig_.Sibling(laptop));
  const v1::Account account = Must(rig_->GetAccount(ann_.token));
  EXPECT_EQ(account.owner().name(), "ann");
  EXPECT_EQ(account.owner().credit(), kBlockNumbers / 4);
  std::vector<std::string> machines;
  for (const v1::Worker& worker : account.workers()) {
    machines.push_back(worker.name() + " " + worker.state());
  }
  EXPECT_THAT(machines, ElementsAre("laptop working", "ann-host idle"));
}

TEST_F(OwnersTest, TheListComesInPages) {
  rig_.Enrol("sam");
  v1::OwnersRequest request;
  request.set_limit(2);
  const v1::OwnersResponse first = Must(rig_->ListOwners(request));
  EXPECT_EQ(first.owners_size(), 2);
  request.set_page_token(first.next_page_token());
  const v1::OwnersResponse last = Must(rig_->ListOwners(request));
  ASSERT_EQ(last.owners_size(), 1);
  EXPECT_EQ(last.owners(0).name(), "sam");
  EXPECT_EQ(last.next_page_token(), 0);
}

TEST_F(OwnersTest, AnOrderThatMakesNoSenseSaysWhy) {
  v1::OwnerChange change;
  change.set_owner("ann");
  EXPECT_THAT(rig_->ChangeOwner(change), FailsWith(Code::kInvalidArgument, "action"));
  change.set_owner("nobody");
  change.set_action(v1::OwnerChange::ACTION_BAN);
  EXPECT_THAT(rig_->ChangeOwner(change), FailsWith(Code::kInvalidArgument, "nobody"));
  v1::InviteRequest invitation = InvitationFor("monitor");
  invitation.set_read_only(true);
  invitation.set_operator_role(true);
  EXPECT_THAT(rig_->Invite(invitation), FailsWith(Code::kInvalidArgument, "--read-only"));
}

}  // namespace
}  // namespace hailstone
