// `rename` and `forget`.
#include "absl/strings/str_replace.h"
#include "server/core/context.h"
#include "tests/server/fixture.h"

namespace hailstone {
namespace {

using Code = absl::StatusCode;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class NamesTest : public CoordinatorFixture {
 protected:
  NamesTest() { rig_.Submit(RangeJob(kBlockFrom, kBlockTo)); }

  absl::StatusOr<v1::Owner> Rename(const std::string& owner, const std::string& name) {
    v1::OwnerChange change;
    change.set_owner(owner);
    change.set_action(v1::OwnerChange::ACTION_RENAME);
    change.set_new_name(name);
    return rig_->ChangeOwner(change);
  }

  // Has events of every kind name a new owner: it finds a record, stalls, lapses and cheats.
  Member JoinAndLive(const std::string& name) {
    rig_.ForgetPublishedStarts();
    Member member = rig_.Join(name, /*trusted=*/true);
    DoOne(member);
    rig_.Change(name, v1::OwnerChange::ACTION_DISTRUST);
    const v1::Lease lease = rig_.Take(member);
    rig_.Send(member, FaultIn(lease, lease));
    for (int wait = 0; wait < 12 && rig_.Events("stall").empty(); ++wait) {
      rig_.Take(member);
      rig_.Wait(10);
    }
    rig_.Wait(200);
    DoOne(member, Conduct::kDropsOneStart);
    DoAll({rig_.Join("bob", /*trusted=*/true)});
    for (const char* kind :
         {"join", "departure", "lapse", "owner", "stall", "fault", "conviction"}) {
      EXPECT_THAT(rig_.Events(kind), testing::Contains(HasSubstr(name))) << kind;
    }
    return member;
  }

  std::string AllThatIsShown() {
    v1::RecordsRequest records;
    records.set_campaign_id(1);
    return Must(rig_->ListWorkers({})).DebugString() + Must(rig_->ListResults({})).DebugString() +
           Must(rig_->ListOwners({})).DebugString() + Must(rig_->GetStatus({})).DebugString() +
           Must(rig_->ListRecords(records)).DebugString() +
           Must(rig_->ListEvents({})).DebugString();
  }
};

TEST_F(NamesTest, ANewNameChangesThatAndNothingElse) {
  const Member zoe = JoinAndLive("zoe");
  const std::string before = AllThatIsShown();
  EXPECT_EQ(Must(Rename("ZOE", "yvonne")).name(), "yvonne");
  // Its machine keeps its name, and the one new event comes last.
  const std::string expected =
      absl::StrReplaceAll(before, {{"zoe-host", "zoe-host"}, {"zoe", "yvonne"}});
  EXPECT_THAT(AllThatIsShown(),
              testing::StartsWith(expected.substr(0, expected.rfind("latest_id"))));
  EXPECT_EQ(rig_.StandingOf(zoe).owner(), "yvonne");
  EXPECT_EQ(rig_.Owner(rig_.Enrol("zoe").owner).credit(), 0);
}

TEST_F(NamesTest, ANameThatIsAWordOfTheMessagesIsChangedOnlyWhereItIsTheName) {
  const Member member = rig_.Enrol("a");
  const v1::Lease lease = rig_.Take(member);
  rig_.Send(member, FaultIn(lease, lease));
  Must(Rename("a", "数"));
  Must(Rename("数", "enrolled"));
  Must(Rename("enrolled", "bea"));
  EXPECT_THAT(rig_.Events("enrolment"), ElementsAre("bea enrolled"));
  EXPECT_THAT(rig_.Events("fault"), ElementsAre(testing::StartsWith("a device of bea found")));
  EXPECT_THAT(rig_.Events("join"), ElementsAre(testing::StartsWith("a-host (bea) joined")));
}

TEST_F(NamesTest, ForgettingKeepsTheWorkAndNoNameUntilANewOneIsGiven) {
  const Member zoe = JoinAndLive("zoe");
  const v1::Owner before = rig_.Owner("zoe");
  rig_.Alter("UPDATE workers SET withheld_name = 'zoe-desk' WHERE name = 'zoe-host'");
  const v1::Owner after = rig_.Change("zoe", v1::OwnerChange::ACTION_FORGET);
  EXPECT_EQ(after.credit(), before.credit());
  EXPECT_EQ(rig_.Campaign().collatz().verified_to(), ToDecimal(kBlockTo));
  EXPECT_EQ(rig_.StandingOf(rig_.Sibling(zoe)).owner(), after.name());
  EXPECT_THAT(AllThatIsShown(), testing::AllOf(Not(HasSubstr("zoe")), HasSubstr("bob-host (bob)")));
  EXPECT_EQ(rig_.CountRows("workers WHERE withheld_name IS NOT NULL"), 0);
  EXPECT_EQ(rig_.Change(after.name(), v1::OwnerChange::ACTION_FORGET).name(), after.name());
  Must(Rename(after.name(), "yvonne"));
  rig_.Sibling(zoe);
  EXPECT_THAT(AllThatIsShown(), HasSubstr("zoe-host (yvonne)"));
}

TEST_F(NamesTest, ANewNameKeepsTheRulesOfEnrolment) {
  rig_.Join("Alice");
  rig_.Join("bob");
  for (const char* name : {"alice", "A1ice", "", "a\nb", "local", "b\u043eb", "x (import 1)"}) {
    EXPECT_EQ(Rename("bob", name).status().code(), Code::kInvalidArgument) << name;
  }
  EXPECT_EQ(Must(Rename("bob", "Bob")).name(), "Bob");
  Must(rig_->AdoptLocalOwner());
  EXPECT_THAT(Rename("local", "me"), FailsWith(Code::kInvalidArgument, "`search`"));
}

TEST_F(NamesTest, ImportedWorkKeepsItsMark) {
  Must(rig_->Change([](Context& context) { context.ledger.owners.Add("ann (import 12ab)"); }));
  EXPECT_EQ(Must(Rename("ann (import 12ab)", "bea")).name(), "bea (import 12ab)");
  EXPECT_THAT(rig_.Change("bea (import 12ab)", v1::OwnerChange::ACTION_FORGET).name(),
              testing::MatchesRegex(R"(forgotten-[0-9a-f]{8} \(import 12ab\))"));
}

TEST_F(NamesTest, AWorkerLearnsWhichSpooledLeasesAreItsOwners) {
  Member ann = rig_.Join("ann");
  const std::string own = rig_.Take(ann).id();
  for (const std::string& id : {rig_.Take(rig_.Join("bob")).id(), own, std::string("unknown")}) {
    ann.hello.add_spooled_lease_ids(id);
  }
  EXPECT_THAT(Must(rig_->Hello(ann.token, ann.hello)).own_lease_ids(), ElementsAre(own));
  while (ann.hello.spooled_lease_ids_size() <= 256) ann.hello.add_spooled_lease_ids(own);
  EXPECT_THAT(rig_->Hello(ann.token, ann.hello), FailsWith(Code::kInvalidArgument, "256"));
}

}  // namespace
}  // namespace hailstone
