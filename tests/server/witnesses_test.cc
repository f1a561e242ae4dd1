// Witnesses where too many starts are counted to list, and the thinning of a stored ledger.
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
  ASSERT_GT(lease.halvings(), 0);
  EXPECT_THAT(given.witnesses_size(), AllOf(Ge(60), Le(1100)));
  EXPECT_EQ(rig_.CountRows("witnesses"), given.witnesses_size());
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

TEST_F(DenseWitnessesTest, ALiveStartThatIsNotOfTheSampleIsAFalsehood) {
  const v1::Lease lease = rig_.Take(ann_);
  v1::Lease unhalved = lease;
  unhalved.clear_halvings();
  rig_.Send(ann_, ReportOf(lease, 0, Device().Compute(unhalved, TasksOf(lease))));
  EXPECT_THAT(rig_.Events("conviction"), Contains(HasSubstr("which is none")));
}

TEST_F(DenseWitnessesTest, VerifyRefusesALiveStartThatIsNotOfTheSample) {
  DoOne(ann_);
  rig_.Alter("UPDATE leases SET witness_steps = witness_steps + 1");
  EXPECT_THAT(rig_.Problems(), Contains(HasSubstr("false witness")));
  rig_.Alter("UPDATE leases SET witness_steps = witness_steps - 1");
}

class ExhaustiveWitnessesTest : public CoordinatorFixture {
 protected:
  static constexpr Uint128 kFrom = Uint128{1} << 41;
  static constexpr Uint128 kTo = kFrom + 300'000;

  ExhaustiveWitnessesTest() : CoordinatorFixture({.task_bits = 3}) {
    v1::CollatzJob job = RangeJob(kFrom, kTo);
    job.set_engine(v1::ENGINE_EXHAUSTIVE);
    rig_.Submit(job);
  }

  Member sam_ = rig_.Enrol("sam");
};

TEST_F(ExhaustiveWitnessesTest, ANewcomerDoesItAndTheAuditComparesChecksumsToo) {
  DoOne(sam_);
  EXPECT_THAT(rig_.CountRows("witnesses"), AllOf(Ge(40), Le(300)));
  DoAll({rig_.Join("tess", /*trusted=*/true)});
  EXPECT_EQ(rig_.Campaign().collatz().verified_to(), ToDecimal(kTo));
  EXPECT_EQ(rig_.CountRows("leases WHERE checksum = 0"), 0);
}

TEST_F(ExhaustiveWitnessesTest, ARightCountWithoutItsWitnessesConvictsAtOnce) {
  const v1::Lease lease = rig_.Take(sam_);
  v1::Progress progress = Device().Compute(lease, TasksOf(lease));
  progress.mutable_collatz()->clear_witnesses();
  rig_.Send(sam_, ReportOf(lease, 0, progress));
  EXPECT_THAT(rig_.Events("conviction"), Contains(HasSubstr("0 witnesses")));
}

// How many blocks the job opens at once. Each must suit a newcomer.
int64_t CountWitnessedBlocks(v1::CollatzJob job, v1::Find find, v1::Engine engine) {
  Rig rig;
  job.set_find(find);
  job.set_engine(engine);
  rig.Submit(job);
  int64_t opened = 0;
  Must(rig->Change([&](Context& context) {
    const CampaignRow campaign = context.ledger.campaigns.Load({1});
    const Planner& planner = *context.planners.at(campaign.family);
    EXPECT_TRUE(planner.MaySuitNewcomers(context, campaign));
    const int64_t most = engine == v1::ENGINE_CENSUS ? 1000 : 3;
    for (BlockId id{1}; opened < most && planner.OpenBlock(context, campaign, {}); ++id.value) {
      const Uint128 lo = context.ledger.coverage.Load(id).position;
      ++opened;
      EXPECT_TRUE(planner.SuitsNewcomers(context.ledger, id))
          << v1::Engine_Name(engine) << " at " << ToDecimal(lo);
    }
  }));
  return opened;
}

TEST(WitnessesTest, EveryBlockOfASearchPastTwoToTheFortyHasThem) {
  const v1::CollatzJob census = RangeJob(1, Uint128{1} << 66);
  EXPECT_GE(CountWitnessedBlocks(census, v1::FIND_DELAY, v1::ENGINE_CENSUS), 40);
  EXPECT_GE(CountWitnessedBlocks(census, v1::FIND_CLASS, v1::ENGINE_CENSUS), 40);
  for (int bits = 40; bits < 96; bits += 11) {
    v1::CollatzJob job = RangeJob(Uint128{1} << bits, Uint128{2} << bits);
    EXPECT_GE(CountWitnessedBlocks(job, v1::FIND_DELAY, v1::ENGINE_BOUNDED), 1);
    EXPECT_GE(CountWitnessedBlocks(job, v1::FIND_DELAY, v1::ENGINE_EXHAUSTIVE), 1);
    EXPECT_GE(CountWitnessedBlocks(job, v1::FIND_PATH, v1::ENGINE_PATH), 1);
    EXPECT_GE(CountWitnessedBlocks(job, v1::FIND_GLIDE, v1::ENGINE_GLIDE), 1);
    job.set_to(ToDecimal((Uint128{1} << bits) + 100'000));
    job.set_min_delay(300);
    EXPECT_GE(CountWitnessedBlocks(job, v1::FIND_DELAY, v1::ENGINE_BOUNDED), 1);
  }
}

TEST_F(DenseWitnessesTest, TheLedgerGivesThoseOfAnyLengthInOrder) {
  DoOne(ann_);
  Ledger ledger(rig_.ledger(), AccessMode::kWrite);
  const std::vector<Uint128> wide = {Uint128{1} << 99, Uint128{1} << 100};
  ledger.findings.AddWitnesses(ledger.leases.Load({1}), wide);
  EXPECT_TRUE(std::ranges::is_sorted(ledger.findings.WitnessesOf({1})));
  ledger.findings.RemoveWitnesses(ledger.leases.Load({1}), wide);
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
