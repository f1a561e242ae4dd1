#include "server/fleet/enrolment.h"

#include "common/limits.h"
#include "tests/server/fixture.h"

namespace hailstone {
namespace {

using Code = absl::StatusCode;
using testing::ElementsAre;

class EnrolmentTest : public CoordinatorFixture {
 protected:
  static Policy FewOwners() {
    Policy policy = SmallPolicy();
    policy.max_unapproved_owners = 4;
    policy.max_workers_per_unapproved_owner = 2;
    return policy;
  }
  EnrolmentTest() : CoordinatorFixture(FewOwners()) {}

  absl::Status TryToEnrol(const std::string& name) {
    return rig_->Enrol(public_token_, EnrolmentOf(name)).status();
  }
  v1::Settings SetOpen(bool open) {
    v1::SettingsChange change;
    change.set_enrolment_open(open);
    return Must(rig_->Configure(change));
  }

  const std::string public_token_ = rig_.PublicToken();
};

TEST_F(EnrolmentTest, AStrangerWorksAtOnceAndAddsMachines) {
  rig_.Submit(RangeJob(kBlockFrom, kBlockTo));
  const Member sam = rig_.Enrol("sam");
  DoOne(sam);
  DoOne(rig_.Sibling(sam));
  const v1::Owner owner = rig_.Owner("sam");
  EXPECT_EQ(owner.state(), "unapproved");
  EXPECT_TRUE(owner.has_enrolled_at());
  EXPECT_EQ(owner.credit(), kBlockNumbers / 2);
  EXPECT_EQ(owner.verified_credit(), 0);
  EXPECT_TRUE(rig_.StandingOf(sam).unapproved());
}

TEST_F(EnrolmentTest, ARepeatChangesNothingEvenOnceItIsClosed) {
  Must(TryToEnrol("sam"));
  SetOpen(false);
  rig_.Restart();
  EXPECT_TRUE(TryToEnrol("sam").ok());
  EXPECT_THAT(rig_.Events("enrolment"), ElementsAre("sam enrolled"));
  EXPECT_EQ(rig_.CountRows("tokens"), 1);
}

TEST_F(EnrolmentTest, NobodyTakesAnothersNameOrOneThatLooksLikeIt) {
  rig_.Join("Alice");
  rig_.Enrol("coco");
  for (const char* name : {"Alice", "alice ", "\uff41lice", "a\u200blice", "AIice", "A1ice", "COCO",
                           "c0c0", "\u0441\u043e\u0441\u043e"}) {
    v1::EnrolRequest request = EnrolmentOf("someone else");
    request.set_owner(name);
    EXPECT_THAT(rig_->Enrol(public_token_, request), FailsWith(Code::kAlreadyExists, "taken"))
        << name;
  }
  EXPECT_THAT(TryToEnrol("b\u043eb"), FailsWith(Code::kInvalidArgument, "Cyrillic"));
  EXPECT_TRUE(TryToEnrol("\u0416\u0435\u043d\u044f").ok());
}

TEST_F(EnrolmentTest, AnInvitationNeverGoesToWhoeverTookTheNameFirst) {
  rig_.Enrol("sam");
  v1::InviteRequest invitation;
  invitation.set_owner("Sam");
  invitation.set_trusted(true);
  EXPECT_THAT(rig_->Invite(invitation), FailsWith(Code::kInvalidArgument, "enrolled itself"));
  EXPECT_FALSE(rig_.Owner("sam").trusted());
}

TEST_F(EnrolmentTest, ALostSecretIsReplacedOnlyOnceItIsRevokedAndBringsNoRights) {
  const Member sam = rig_.Enrol("sam");
  v1::InviteRequest invitation;
  invitation.set_owner("sam");
  EXPECT_THAT(rig_->Invite(invitation), FailsWith(Code::kInvalidArgument, "`revoke` it first"));
  rig_.Change("sam", v1::OwnerChange::ACTION_REVOKE);
  for (const bool trusted : {false, true}) {
    v1::InviteRequest more = invitation;
    more.set_trusted(trusted);
    more.set_operator_role(!trusted);
    EXPECT_THAT(rig_->Invite(more), FailsWith(Code::kInvalidArgument, "`approve`"));
  }
  const std::string token = Must(rig_->Invite(invitation)).token();
  EXPECT_TRUE(Must(rig_->Hello(token, sam.hello)).standing().unapproved());
  EXPECT_THAT(rig_->Hello(sam.token, sam.hello), FailsWith(Code::kUnauthenticated, "revoked"));
}

TEST(PassTest, EnrolsItsOwnTokenAloneInALedgerThatNeverOpened) {
  const ScratchFolder folder;
  const auto restored =
      Must(Coordinator::Open({.ledger = folder.path() / "ledger", .pass_key = "key"}));
  const v1::EnrolRequest sam = EnrolmentOf("sam");
  for (const std::string& wrong :
       {enrolment::PassFor("another key", sam.token()),
        enrolment::PassFor("key", EnrolmentOf("tom").token()), std::string()}) {
    EXPECT_EQ(restored->Enrol(wrong, sam).status().code(), Code::kUnauthenticated);
  }
  Must(restored->Enrol(enrolment::PassFor("key", sam.token()), sam));
  EXPECT_EQ(Must(restored->GetAccount(sam.token())).owner().state(), "unapproved");
}

TEST_F(EnrolmentTest, NamesAreTextWithinLimits) {
  for (const std::string& name : std::vector<std::string>{
           "", " ", "a\nb", "a\u009bb", "a\xe2\x80\xa8z", "Local", "x (import 1)",
           "Forgotten-0123abcd", std::string(kMaxNameBytes + 1, 'x')}) {
    EXPECT_EQ(TryToEnrol(name).code(), Code::kInvalidArgument) << name;
  }
  const std::string odd = "'); DROP TABLE owners; <b>%s{}";
  EXPECT_EQ(rig_.StandingOf(rig_.Enrol(odd)).owner(), odd);
  EXPECT_THAT(rig_.Events("enrolment"), ElementsAre(odd + " enrolled"));
}

TEST_F(EnrolmentTest, ASecretIsLongAndOneOwners) {
  v1::EnrolRequest request = EnrolmentOf("sam");
  request.set_token("1234");
  EXPECT_THAT(rig_->Enrol(public_token_, request), FailsWith(Code::kInvalidArgument, "64"));
  request.set_token(rig_.Join("ann").token);
  EXPECT_THAT(rig_->Enrol(public_token_, request),
              FailsWith(Code::kInvalidArgument, "another owner's"));
}

TEST_F(EnrolmentTest, ClosingStopsOnlyNewOwners) {
  const Member sam = rig_.Enrol("sam");
  v1::SettingsChange change;
  change.set_shown_join_string("the public string");
  EXPECT_EQ(Must(rig_->GetStatus({})).public_join_string(), "");
  Must(rig_->Configure(change));
  EXPECT_EQ(Must(rig_->GetStatus({})).public_join_string(), "the public string");

  SetOpen(false);
  EXPECT_EQ(rig_.PublicToken(), public_token_);
  EXPECT_THAT(TryToEnrol("tom"), FailsWith(Code::kFailedPrecondition, "closed"));
  EXPECT_EQ(Must(rig_->GetStatus({})).public_join_string(), "");
  EXPECT_EQ(rig_.StandingOf(rig_.Sibling(sam)).owner(), "sam");
  SetOpen(true);
  EXPECT_TRUE(TryToEnrol("tom").ok());
}

TEST_F(EnrolmentTest, SoManyEnrolInADay) {
  v1::SettingsChange change;
  change.set_enrolments_per_day(2);
  Must(rig_->Configure(change));
  Must(TryToEnrol("sam"));
  Must(TryToEnrol("tom"));
  rig_.Restart();
  EXPECT_THAT(TryToEnrol("una"), FailsWith(Code::kResourceExhausted, "2 enrolments a day"));
  rig_.JumpClock(86'400);
  EXPECT_TRUE(TryToEnrol("una").ok());
  EXPECT_EQ(SetOpen(true).enrolled_today(), 1);
}

TEST_F(EnrolmentTest, ApprovingOrBanningMakesRoom) {
  for (const char* name : {"sam", "tom", "una", "vic"}) Must(TryToEnrol(name));
  EXPECT_THAT(TryToEnrol("wes"), FailsWith(Code::kResourceExhausted, "4 unapproved owners"));
  rig_.Change("sam", v1::OwnerChange::ACTION_APPROVE);
  EXPECT_TRUE(TryToEnrol("wes").ok());
  rig_.Change("tom", v1::OwnerChange::ACTION_BAN);
  EXPECT_TRUE(TryToEnrol("xan").ok());
  EXPECT_EQ(SetOpen(true).unapproved_owners(), 4);
}

TEST_F(EnrolmentTest, AnOwnerHasFewWorkersUntilItIsApproved) {
  Member third = rig_.Sibling(rig_.Enrol("sam"));
  third.hello.set_worker_id("third");
  EXPECT_THAT(rig_->Hello(third.token, third.hello),
              FailsWith(Code::kResourceExhausted, "2 live workers"));
  rig_.Change("sam", v1::OwnerChange::ACTION_APPROVE);
  EXPECT_TRUE(rig_->Hello(third.token, third.hello).ok());
}

TEST_F(EnrolmentTest, AFloodOfStrangersLeavesInvitedOwnersServed) {
  const Member ann = rig_.Join("ann");
  Must(rig_->Batch([&] {
    for (int call = 0; call < 2100; ++call) TryToEnrol("ann").IgnoreError();
  }));
  EXPECT_THAT(TryToEnrol("sam"), FailsWith(Code::kResourceExhausted, "a second"));
  EXPECT_TRUE(rig_->Hello(ann.token, ann.hello).ok());
  rig_.Wait(1);
  EXPECT_TRUE(TryToEnrol("sam").ok());
}

}  // namespace
}  // namespace hailstone
