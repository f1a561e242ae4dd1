// Witnesses past the rules' last step, and the thinning of a stored ledger.
#include "server/ledger/ledger.h"
#include "server/thin/thinning.h"
#include "tests/server/fixture.h"

namespace hailstone {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;

constexpr Uint128 kDenseTo = kBlockFrom + 16'000;

Policy DensePolicy() {
  Policy policy = SmallPolicy();
  policy.first_lease_numbers = 4'000;
  return policy;
}

// A listing, many of whose starts outlive the rules.
class DenseWitnessesTest : public CoordinatorFixture {
 protected:
  DenseWitnessesTest() : CoordinatorFixture(DensePolicy()) {
    v1::CollatzJob job = RangeJob(kBlockFrom, kDenseTo);
    job.set_min_delay(350);
    rig_.Submit(job, /*audit_percent=*/100);
  }

  Member ann_ = rig_.Join("ann");
  Member bob_ = rig_.Join("bob");
};

TEST_F(DenseWitnessesTest, TheLedgerKeepsASampleAndEveryHit) {
  const v1::Lease lease = DoOne(ann_);
  const v1::CollatzFindings given = Device().Compute(lease, TasksOf(lease)).collatz();
  ASSERT_GT(given.witnesses_size(), 1000);
  EXPECT_THAT(rig_.CountRows("witnesses"), AllOf(Ge(60), Le(given.witnesses_size() / 2)));
  EXPECT_EQ(rig_.CountRows("hits"), given.hits_size());
  DoAll({ann_, bob_});
  EXPECT_EQ(rig_.Campaign().collatz().verified_to(), ToDecimal(kDenseTo));
}

TEST_F(DenseWitnessesTest, AnAuditFindsThatOneOfTheSampleWasLeftOut) {
  const v1::Lease lease = DoOne(ann_);
  const std::string kept =
      ToDecimal(Ledger(rig_.ledger(), AccessMode::kRead).findings.WitnessesOf({1}).front());
  const v1::Lease audit = rig_.Take(bob_);
  ASSERT_EQ(TasksOf(audit), TasksOf(lease));
  v1::Progress progress = Device().Compute(audit, TasksOf(audit));
  auto& witnesses = *progress.mutable_collatz()->mutable_witnesses();
  witnesses.erase(std::find(witnesses.begin(), witnesses.end(), kept));
  rig_.Send(bob_, ReportOf(audit, 0, progress));
  EXPECT_THAT(rig_.Events("conviction"), Contains(HasSubstr("left out the witness " + kept)));
  EXPECT_FALSE(IsQuarantined(ann_));
}

TEST_F(DenseWitnessesTest, VerifyRefusesALiveStartThatIsNotOfTheSample) {
  DoOne(ann_);
  rig_.Alter("UPDATE leases SET witness_steps = witness_steps + 1");
  EXPECT_THAT(rig_.Problems(), Contains(HasSubstr("false witness")));
  rig_.Alter("UPDATE leases SET witness_steps = witness_steps - 1");
}

class ThinningTest : public DenseWitnessesTest {};

TEST_F(ThinningTest, LeavesUnverifiedWorkAlone) {
  DoAll({ann_});
  EXPECT_EQ(Must(ThinWitnesses(rig_.ledger())).leases, 0);
}

TEST_F(ThinningTest, DropsOnlyWitnessesAndOnlyOnce) {
  DoAll({ann_, bob_});
  const int64_t witnesses = rig_.CountRows("witnesses");
  const int64_t hits = rig_.CountRows("hits");
  const int64_t dropped = Must(ThinWitnesses(rig_.ledger())).witnesses_dropped;
  EXPECT_THAT(dropped, AllOf(Ge(witnesses / 2), Le(witnesses - 100)));
  EXPECT_EQ(rig_.CountRows("witnesses"), witnesses - dropped);
  EXPECT_EQ(rig_.CountRows("hits"), hits);
  EXPECT_EQ(Must(ThinWitnesses(rig_.ledger())).leases, 0);
}

TEST_F(ThinningTest, ALateReportAfterwardsConvictsNobody) {
  const Member cat = rig_.Join("cat");
  const v1::Lease late = rig_.Take(cat);
  Report(cat, late, 0, {0, 8});
  rig_.Wait(31);
  DoAll({ann_, bob_});
  ASSERT_GT(Must(ThinWitnesses(rig_.ledger())).witnesses_dropped, 0);
  EXPECT_EQ(Report(cat, late, 1, {8, 16}).outcome(), v1::ReportResponse::OUTCOME_ACCEPTED);
  EXPECT_THAT(rig_.Events("conviction"), testing::IsEmpty());
}

TEST_F(ThinningTest, ThinnedWorkPassesASecondAudit) {
  DoAll({ann_, bob_});
  ASSERT_GT(Must(ThinWitnesses(rig_.ledger())).witnesses_dropped, 0);
  rig_.Change("bob", v1::OwnerChange::ACTION_BAN_AND_VOID);
  ASSERT_EQ(rig_.Campaign().collatz().verified_to(), ToDecimal(kBlockFrom));
  DoAll({ann_, rig_.Join("cat")});
  EXPECT_EQ(rig_.Campaign().collatz().verified_to(), ToDecimal(kDenseTo));
  EXPECT_THAT(rig_.Events("conviction"), testing::IsEmpty());
}

}  // namespace
}  // namespace hailstone
