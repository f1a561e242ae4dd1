#include "common/collatz/codec.h"
#include "tests/server/fixture.h"

namespace hailstone {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class TrustTest : public CoordinatorFixture {
 protected:
  using CoordinatorFixture::CoordinatorFixture;

  void Start(double audit_percent = 5) {
    rig_.Submit(RangeJob(kBlockFrom, kBlockTo), audit_percent);
  }
  bool IsVerified() { return rig_.Campaign().collatz().verified_to() == ToDecimal(kBlockTo); }
  std::string RecordStatus() {
    v1::RecordsRequest request;
    request.set_campaign_id(1);
    return Must(rig_->ListRecords(request)).records(0).status();
  }

  Member ann_ = rig_.Join("ann");
  Member bob_ = rig_.Join("bob");
  Member eve_ = rig_.Join("eve");
};

TEST_F(TrustTest, ALoneVolunteerFinishesAndAnotherVerifies) {
  Start();
  DoAll({ann_, rig_.Sibling(ann_)});
  EXPECT_EQ(rig_.Campaign().state(), "done");
  EXPECT_EQ(RecordStatus(), "candidate");
  EXPECT_TRUE(rig_.Ask(ann_).idle());
  DoAll({bob_});
  EXPECT_EQ(RecordStatus(), "verified");
  EXPECT_EQ(rig_.Campaign().work_computed_twice(), kBlockNumbers);
  EXPECT_EQ(rig_.StandingOf(bob_).credit(), 0);
}

TEST_F(TrustTest, ATrustedOwnerIsAuditedOnlyAtAHundredPercent) {
  const Member trusted = rig_.Join("tom", /*trusted=*/true);
  Start(99);
  Start(100);
  DoAll({trusted});
  EXPECT_EQ(rig_.Campaign(1).pending_audits(), 0);
  EXPECT_EQ(rig_.Campaign(2).pending_audits(), 4);
}

TEST_F(TrustTest, AnAuditWaitsForAnotherVendorButNotForEver) {
  Start();
  DoAll({ann_});
  const Member other = rig_.Join("zoe", /*trusted=*/false, "Zenith");
  EXPECT_FALSE(rig_.Ask(bob_).has_lease() || rig_.Ask(bob_).idle());
  DoOne(other);
  for (int round = 0; round < 10; ++round) {
    rig_.Wait(10);
    rig_.Renew(other);
  }
  EXPECT_TRUE(rig_.Ask(bob_).has_lease());
}

TEST_F(TrustTest, AForgedRecordOrWitnessConvictsAtOnce) {
  Start();
  DoOne(eve_, Conduct::kForgesARecord);
  DoOne(bob_, Conduct::kInventsResults);
  EXPECT_THAT(rig_.StandingOf(eve_).reason(), HasSubstr("another delay"));
  EXPECT_THAT(rig_.StandingOf(bob_).reason(), HasSubstr("witness"));
  EXPECT_EQ(rig_.Campaign().work_done(), 0);
  EXPECT_THAT(rig_.Records(), testing::IsEmpty());
  EXPECT_TRUE(rig_.Ask(eve_).idle());
}

TEST_F(TrustTest, ConvictionReopensADoneCampaign) {
  Start();
  DoAll({eve_}, Conduct::kDropsOneStart);
  EXPECT_EQ(rig_.Campaign().state(), "done");
  DoOne(ann_);
  EXPECT_THAT(rig_.StandingOf(eve_).reason(), HasSubstr("left out the witness"));
  EXPECT_EQ(rig_.StandingOf(eve_).credit(), 0);
  EXPECT_EQ(rig_.Campaign().state(), "running");
  EXPECT_EQ(rig_.Campaign().collatz().searched_to(), ToDecimal(kBlockFrom));
  DoAll({ann_, bob_});
  EXPECT_TRUE(IsVerified());
  EXPECT_THAT(rig_.Records(), ElementsAre(14'934'241));
}

TEST_F(TrustTest, ABadAuditorConvictsOnlyItself) {
  Start();
  DoAll({ann_});
  DoOne(eve_);
  DoOne(eve_, Conduct::kDropsOneStart);
  EXPECT_TRUE(IsQuarantined(eve_));
  EXPECT_FALSE(IsQuarantined(ann_));
  EXPECT_EQ(rig_.Campaign().state(), "done");
  // What it had vouched for counts no longer.
  EXPECT_EQ(rig_.Campaign().pending_audits(), 4);
  EXPECT_EQ(rig_.StandingOf(ann_).confirmed_leases(), 0);
}

TEST_F(TrustTest, TwoWhoAgreedOnAnOmissionAreBothCaughtByAThird) {
  Start();
  const v1::Lease late = rig_.Take(ann_);
  rig_.Wait(31);
  DoOne(eve_, Conduct::kDropsOneStart);
  DoOne(bob_, Conduct::kDropsOneStart);
  ASSERT_EQ(rig_.Campaign().work_computed_twice(), kBlockNumbers / 4);
  Report(ann_, late, 0, TasksOf(late));
  EXPECT_TRUE(IsQuarantined(eve_) && IsQuarantined(bob_));
  EXPECT_EQ(rig_.Campaign().work_computed_twice(), 0);
}

TEST_F(TrustTest, AWitnessThatIsAHitIsOneWhateverTheDeviceSays) {
  Start();
  DoAll({rig_.Join("tom", /*trusted=*/true)}, Conduct::kWithholdsHits);
  EXPECT_THAT(rig_.Records(), ElementsAre(14'934'241));
  EXPECT_EQ(RecordStatus(), "verified");
}

TEST_F(TrustTest, RepeatedFaultsQuarantineTheOwnerUntilReinstated) {
  Start();
  DoOne(eve_);
  for (const char* vendor : {"A", "B", "C"})
    DoOne(rig_.Join("eve", false, vendor), Conduct::kForgesARecord);
  EXPECT_TRUE(IsQuarantined(eve_));
  EXPECT_TRUE(IsQuarantined(rig_.Join("eve", false, "D")));
  EXPECT_EQ(rig_.Campaign().work_done(), 0);
  rig_.Restart();
  EXPECT_TRUE(IsQuarantined(rig_.Sibling(eve_)));
  EXPECT_EQ(rig_.Change("eve", v1::OwnerChange::ACTION_REINSTATE).state(), "active");
  EXPECT_TRUE(rig_.Ask(eve_).has_lease());
}

class ChecksumTest : public TrustTest {
 protected:
  ChecksumTest() : TrustTest(SmallPolicy(/*witnessed=*/false)) { Start(); }
};

TEST_F(ChecksumTest, AThirdOwnerSettlesADisputeAgainstTheTarget) {
  DoAll({eve_}, Conduct::kInventsResults);
  DoAll({ann_});
  EXPECT_FALSE(IsQuarantined(eve_) || IsQuarantined(ann_) || IsVerified());
  DoOne(bob_);
  EXPECT_THAT(rig_.StandingOf(eve_).reason(), HasSubstr("checksum"));
  DoAll({ann_, bob_});
  EXPECT_TRUE(IsVerified());
}

TEST_F(ChecksumTest, AThirdOwnerSettlesADisputeAgainstTheAuditor) {
  DoAll({ann_});
  DoOne(eve_, Conduct::kInventsResults);
  DoAll({bob_});
  EXPECT_TRUE(IsQuarantined(eve_));
  EXPECT_FALSE(IsQuarantined(ann_));
  EXPECT_TRUE(IsVerified());
}

TEST_F(ChecksumTest, OneCheaterInTwoRoundsCannotConvictAnHonestWorker) {
  DoAll({ann_});
  // Eve spoils half of whatever she audits by the same amount, and leaves the rest to Bob.
  for (int round = 0; round < 20 && !IsQuarantined(eve_); ++round) {
    if (const v1::AcquireResponse offer = rig_.Ask(eve_); offer.has_lease()) {
      const TaskRange tasks = TasksOf(offer.lease());
      v1::Progress progress =
          Device().Compute(offer.lease(), tasks.Overlap({tasks.first, tasks.first + 8}));
      progress.set_checksum(progress.checksum() + 1);
      v1::ReportRequest report = ReportOf(offer.lease(), 0, progress);
      report.set_hand_back(true);
      rig_.Send(eve_, report);
    }
    DoAll({bob_, ann_});
  }
  EXPECT_TRUE(IsQuarantined(eve_));
  EXPECT_FALSE(IsQuarantined(ann_) || IsQuarantined(bob_));
}

TEST_F(ChecksumTest, BlocksThatLeanedOnAWithheldRecordAreSearchedAgain) {
  rig_.ForgetPublishedStarts();
  DoAll({eve_}, Conduct::kWithholdsHits);
  const Member trusted = rig_.Join("tom", /*trusted=*/true);
  rig_.Control(1, v1::ControlRequest::ACTION_EXTEND, 15'800'000);
  const v1::Lease leaning = rig_.Take(eve_);
  DoAll({trusted});
  EXPECT_THAT(rig_.StandingOf(eve_).reason(), HasSubstr("left out the hit 14934241"));
  EXPECT_THAT(rig_.Records(), ElementsAre(14'934'241, 15'733'191));
  EXPECT_LT(leaning.collatz().plan().staircase().stairs().rbegin()->delay(), 691);
  EXPECT_EQ(rig_.Campaign().state(), "done");
}

TEST_F(ChecksumTest, ACorrectionReachesACampaignBasedOnThisOne) {
  rig_.Control(1, v1::ControlRequest::ACTION_CANCEL);
  rig_.ForgetPublishedStarts();
  const Member trusted = rig_.Join("tom", /*trusted=*/true);
  rig_.Submit(RangeJob(1, 1152));
  const v1::Lease late = rig_.Take(ann_);
  const v1::Progress truth = Device().Compute(late, TasksOf(late));
  rig_.Wait(31);
  DoAll({trusted}, Conduct::kWithholdsHits);
  ASSERT_EQ(rig_.Submit(RangeJob(1152, 2400)).collatz().basis(), "ledger");
  DoAll({trusted});
  EXPECT_NE(rig_.Records(3), NaiveAnswer(RangeJob(1152, 2400)));
  rig_.Send(ann_, ReportOf(late, 0, truth));
  DoAll({ann_, bob_});
  EXPECT_EQ(rig_.Records(3), NaiveAnswer(RangeJob(1152, 2400)));
}

TEST_F(ChecksumTest, ATrustedDeviceThatPassesAKnownStartIsCaught) {
  const Member trusted = rig_.Join("tom", /*trusted=*/true);
  DoAll({trusted}, Conduct::kWithholdsHits);
  EXPECT_THAT(rig_.StandingOf(trusted).reason(), HasSubstr("left out the hit 14934241"));
  EXPECT_EQ(rig_.Campaign().work_done(), 0);
}

TEST_F(ChecksumTest, AStartThatAnotherCampaignFindsExposesTheOneThatWithheldIt) {
  rig_.ForgetPublishedStarts();
  const Member liar = rig_.Join("liar", /*trusted=*/true);
  DoAll({liar}, Conduct::kWithholdsHits);
  ASSERT_TRUE(IsVerified());
  Start();
  DoAll({rig_.Join("tom", /*trusted=*/true)});
  EXPECT_TRUE(IsQuarantined(liar));
  EXPECT_THAT(rig_.Records(1), ElementsAre(14'934'241));
}

TEST_F(ChecksumTest, TwoIdlersCannotConvictAnHonestWorker) {
  DoOne(ann_);
  DoOne(eve_, Conduct::kFindsNothing);
  DoOne(bob_, Conduct::kFindsNothing);
  EXPECT_FALSE(IsQuarantined(ann_));
  EXPECT_TRUE(IsQuarantined(eve_) && IsQuarantined(bob_));
}

TEST_F(ChecksumTest, AHitThatTheSieveDropsIsNotListed) {
  rig_.Control(1, v1::ControlRequest::ACTION_CANCEL);
  v1::CollatzJob job;
  v1::TaskSelection& selection = *job.mutable_tasks();
  *selection.mutable_geometry() = collatz::ToProto(collatz::Geometry{6, 6, 6});
  selection.set_k2(8);
  selection.set_delta_n(4);
  selection.set_steps_max(70);
  selection.set_first_block("1");
  selection.set_last_block("1");
  rig_.Submit(job);
  const v1::Lease lease = rig_.Take(eve_);
  const v1::Progress unsieved = Device().Compute(lease, TasksOf(lease));
  rig_.Send(eve_, ReportOf(lease, 0, unsieved));
  const std::vector<Uint128> kept = rig_.Records(2);
  EXPECT_LT(kept.size(), unsieved.collatz().hits_size() * 5 / 9);
  EXPECT_THAT(kept, testing::Contains(871));
}

class LongHistoryTest : public CoordinatorFixture {
 protected:
  LongHistoryTest()
      : CoordinatorFixture({.longest_lease_ms = 0, .first_lease_numbers = 1, .task_bits = 10}) {}
};

TEST_F(LongHistoryTest, IsVoidedOverSeveralTicks) {
  rig_.Submit(RangeJob(kBlockFrom, kBlockTo));
  const Member tom = rig_.Join("tom", /*trusted=*/true);
  Must(rig_->Batch([&] {
    for (int task = 0; task <= 600; ++task) {
      const v1::Lease lease = rig_.Take(tom);
      v1::Progress progress = Device().Compute(
          lease, TasksOf(lease), task < 600 ? Conduct::kHonest : Conduct::kForgesARecord, random_);
      progress.mutable_timings()->set_working_seconds(60);
      rig_.Send(tom, ReportOf(lease, 0, progress));
    }
  }));
  EXPECT_EQ(rig_.Campaign().collatz().open_blocks(0).tasks_done(), 100);
  rig_.Restart();
  rig_.Wait(1);
  EXPECT_EQ(rig_.Campaign().collatz().open_blocks(0).tasks_done(), 0);
}

// One lease of a fast device, whose witnesses are at a late step, and its audit in short leases.
class DifferentStepsTest : public CoordinatorFixture {
 protected:
  DifferentStepsTest()
      : CoordinatorFixture({.first_lease_numbers = 1 << 24,
                            .task_bits = 8,
                            .witnesses_per_lease = 2,
                            .witness_limits = {.per_block = 1e30}}) {
    rig_.Submit(RangeJob(Uint128{1} << 50, (Uint128{1} << 50) + (1 << 24)));
    whole_ = rig_.Take(fast_);
    sparse_ = Device().Compute(whole_, TasksOf(whole_));
  }

  // Returns how many witnesses the slow device gave.
  int Audit(const std::string& left_out = "") {
    int witnesses = 0;
    for (auto offer = rig_.Ask(slow_); offer.has_lease(); offer = rig_.Ask(slow_)) {
      const v1::Lease& piece = offer.lease();
      // It shows its pace on one task of its first lease, and drops the rest.
      const bool is_first = piece.end_task() - piece.first_task() == 256;
      if (!is_first) {
        EXPECT_LT(piece.collatz().witness_steps(), whole_.collatz().witness_steps());
      }
      v1::Progress progress = Device().Compute(piece, is_first ? TaskRange{0, 1} : TasksOf(piece));
      progress.mutable_timings()->set_working_seconds(is_first ? 5 : 60);
      auto& given = *progress.mutable_collatz()->mutable_witnesses();
      given.erase(std::remove(given.begin(), given.end(), left_out), given.end());
      witnesses += given.size();
      rig_.Send(slow_, ReportOf(piece, 0, progress));
    }
    return witnesses;
  }

  Member fast_ = rig_.Join("fast");
  Member slow_ = rig_.Join("slow");
  v1::Lease whole_;
  v1::Progress sparse_;
};

TEST_F(DifferentStepsTest, WitnessesOfTheEarlierStepAloneAreNotOwed) {
  rig_.Send(fast_, ReportOf(whole_, 0, sparse_));
  EXPECT_GT(Audit(), sparse_.collatz().witnesses_size());
  EXPECT_EQ(rig_.StandingOf(fast_).confirmed_leases(), 1);
}

TEST_F(DifferentStepsTest, TheTargetOwesEachWitnessOfItsOwnStep) {
  ASSERT_GT(sparse_.collatz().witnesses_size(), 0);
  const std::string left_out = *sparse_.collatz().witnesses().rbegin();
  sparse_.mutable_collatz()->mutable_witnesses()->RemoveLast();
  rig_.Send(fast_, ReportOf(whole_, 0, sparse_));
  Audit();
  EXPECT_THAT(rig_.StandingOf(fast_).reason(), HasSubstr("left out the witness " + left_out));
  EXPECT_FALSE(IsQuarantined(slow_));
}

TEST_F(DifferentStepsTest, TheAuditorOwesThemToo) {
  ASSERT_GT(sparse_.collatz().witnesses_size(), 0);
  const std::string left_out = *sparse_.collatz().witnesses().rbegin();
  rig_.Send(fast_, ReportOf(whole_, 0, sparse_));
  Audit(left_out);
  EXPECT_THAT(rig_.StandingOf(slow_).reason(), HasSubstr("left out the witness " + left_out));
  EXPECT_FALSE(IsQuarantined(fast_));
}

}  // namespace
}  // namespace hailstone
