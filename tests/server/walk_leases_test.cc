// The walk of a census, as devices do it.
#include "tests/server/census_fixture.h"

namespace hailstone {
namespace {

using testing::Contains;
using testing::HasSubstr;

Policy LeasedWalkPolicy() {
  Policy policy = CensusPolicy({.ceiling_height = 5});
  policy.least_leased_forks = 0;
  policy.first_lease_forks = 1e6;
  policy.least_walk_grain = 5000;
  policy.witness_limits.past = 0;
  return policy;
}

class WalkLeasesTest : public CensusFixture {
 protected:
  WalkLeasesTest() : CensusFixture(LeasedWalkPolicy()) {}

  // Does the search's leases honestly, and those of the walk as `alter` has them.
  void DoAltered(const Member& member, const std::function<void(v1::Progress&)>& alter) {
    for (rig_.DoChores();; rig_.DoChores()) {
      const v1::AcquireResponse asked = rig_.Ask(member);
      if (!asked.has_lease()) return;
      v1::Progress progress = Device().Compute(asked.lease(), TasksOf(asked.lease()));
      if (asked.lease().has_walk()) alter(progress);
      rig_.Send(member, ReportOf(asked.lease(), 0, progress));
    }
  }

  v1::Lease TakeWalk(const Member& member) {
    for (;;) {
      rig_.DoChores();
      v1::Lease lease = rig_.Take(member);
      if (lease.has_walk()) return lease;
      Report(member, lease, 0, TasksOf(lease));
    }
  }

  const v1::CollatzJob job_ = CensusJob(v1::FIND_CLASS);
};

TEST_F(WalkLeasesTest, DevicesDoAllOfItInBlocksWithOffshoots) {
  const Member ann = rig_.Join("ann", /*trusted=*/true);
  for (const v1::Steps steps : {v1::STEPS_STANDARD, v1::STEPS_SHORTCUT}) {
    const uint64_t id = rig_.Submit(CensusJob(v1::FIND_CLASS, kCensusEnd, steps)).id();
    Finish({ann});
    ExpectAnswer(CensusJob(v1::FIND_CLASS, kCensusEnd, steps), id);
    EXPECT_GT(rig_.Campaign(id).collatz().census().forks_walked(), 10'000);
  }
  EXPECT_GT(rig_.CountRows("walk_offshoots"), 0);
  EXPECT_EQ(rig_.CountRows("censuses WHERE own_forks > 0"), 0);
  EXPECT_NEAR(rig_.Owner("ann").credit(), 2 * (kCensusEnd - 1.0), 1e-3);
}

TEST_F(WalkLeasesTest, TheCoordinatorWalksOnlyWhileNoDeviceMayAndNoAuditIsAskedFor) {
  rig_.Submit(job_, /*audit_percent=*/100);
  rig_.Submit(job_);
  rig_.DoChores();
  EXPECT_EQ(rig_.CountRows("censuses WHERE own_forks > 0 AND campaign = 2"), 1);
  EXPECT_EQ(rig_.CountRows("censuses WHERE own_forks > 0 AND campaign = 1"), 0);
  EXPECT_EQ(rig_.CountRows("blocks WHERE is_walk AND campaign = 2"), 0);
}

TEST_F(WalkLeasesTest, NothingIsVerifiedOrComputedTwiceUntilTheWalkIsAudited) {
  const Member ann = rig_.Join("ann");
  const Member bob = rig_.Join("bob");
  rig_.Submit(job_, /*audit_percent=*/100);
  DoAll({ann, bob});
  Finish({ann});
  const v1::Campaign once = rig_.Campaign();
  EXPECT_EQ(once.collatz().searched_to(), job_.to());
  EXPECT_EQ(once.collatz().verified_to(), "1024");
  EXPECT_EQ(once.collatz().census().walk_computed_twice(), 0);
  EXPECT_LT(once.work_computed_twice(), 0.999 * once.work_done());
  Finish({ann, bob});
  ExpectAnswer(job_);
  const v1::Campaign twice = rig_.Campaign();
  EXPECT_DOUBLE_EQ(twice.collatz().census().walk_computed_twice(), 1);
  EXPECT_DOUBLE_EQ(twice.work_computed_twice(), twice.work_done());
}

TEST_F(WalkLeasesTest, AnUntrustedWalkWaitsForASecondOwnerByDefault) {
  const Member ann = rig_.Join("ann");
  rig_.Submit(job_);
  Finish({ann});
  EXPECT_EQ(rig_.CountRows("blocks WHERE is_walk AND NOT superseded AND tasks_unverified = 0"), 0);
  Finish({ann, rig_.Join("bob")});
  ExpectAnswer(job_);
  EXPECT_GT(rig_.Campaign().collatz().census().walk_computed_twice(), 0);
  EXPECT_EQ(rig_.Campaign().work_untrusted_once(), 0);
}

TEST_F(WalkLeasesTest, AWalkThatAShareSparesCountsAsComputedOnce) {
  const Member ann = rig_.Join("ann");
  const Member tess = rig_.Join("tess", /*trusted=*/true);
  rig_.Submit(job_, /*audit_percent=*/0);
  rig_.Alter("UPDATE standings SET confirmed_leases = 1000, confirmed_work = 1e12");
  rig_.Send(tess, HandBack(TakeWalk(tess)));
  const v1::Lease lease = rig_.Take(ann);
  ASSERT_TRUE(lease.has_walk());
  Report(ann, lease, 0, TasksOf(lease));
  rig_.Wait(200);
  Finish({tess});
  ExpectAnswer(job_);
  EXPECT_EQ(rig_.CountRows("blocks WHERE tasks_spared > 0 AND NOT is_walk"), 0);
  EXPECT_GT(rig_.Campaign().work_untrusted_once(), 0);
  EXPECT_TRUE(rig_.Answer(1, v1::FIND_CLASS).back().untrusted_once());
  rig_.Alter("UPDATE standings SET confirmed_leases = 0");  // No audits stand behind so many.
}

TEST_F(WalkLeasesTest, StrangersConfirmEachOthersWalkAndConvictOneWhoWithholds) {
  const std::vector<Member> honest = {rig_.Enrol("sam"), rig_.Enrol("tom"), rig_.Enrol("una")};
  const Member eve = rig_.Enrol("eve");
  rig_.Alter("UPDATE owners SET unapproved = 0");
  rig_.Wait(200);
  rig_.Renew(eve);
  rig_.Submit(job_);
  DoAltered(eve, [](v1::Progress& progress) { progress.mutable_collatz()->clear_long_runners(); });
  EXPECT_EQ(rig_.CountRows("censuses WHERE own_forks > 0"), 0);
  rig_.Wait(200);
  Finish(honest);
  ExpectAnswer(job_);
  EXPECT_EQ(RedoneBlocks(), 0);
  EXPECT_THAT(rig_.Events("conviction"), Contains(HasSubstr("left out the long runner")));
  EXPECT_TRUE(IsQuarantined(eve));
  EXPECT_EQ(rig_.CountRows("owners WHERE unapproved OR quarantined"), 1);
}

TEST_F(WalkLeasesTest, NoBlockIsSettledOnAStrangersWalkBeforeItsAudit) {
  const Member sam = rig_.Enrol("sam");
  const Member tess = rig_.Join("tess", /*trusted=*/true);
  rig_.Alter("UPDATE owners SET unapproved = 0");
  rig_.Submit(job_);
  rig_.Send(tess, HandBack(TakeWalk(tess)));
  const v1::Lease lease = rig_.Take(sam);
  ASSERT_TRUE(lease.has_walk());
  Report(sam, lease, 0, TasksOf(lease));
  const Member auditor = rig_.Sibling(tess);
  const v1::Lease audit = rig_.Take(auditor);
  ASSERT_EQ(rig_.CountRows("leases WHERE audit IS NOT NULL"), 1);
  Finish({tess});
  EXPECT_EQ(rig_.Campaign().collatz().census().walk_pieces(), 0);
  EXPECT_NE(rig_.Campaign().collatz().searched_to(), job_.to());
  Report(auditor, audit, 0, TasksOf(audit));
  Finish({tess});
  ExpectAnswer(job_);
}

TEST_F(WalkLeasesTest, WhoeverLeavesOutAnyPartIsConvictedAndChangesNoAnswer) {
  const std::vector<Member> honest = {rig_.Join("ann"), rig_.Join("bob")};
  const std::vector<std::function<void(v1::Progress&)>> cheats = {
      [](v1::Progress& progress) { progress.mutable_collatz()->clear_long_runners(); },
      [](v1::Progress& progress) { progress.mutable_collatz()->clear_offshoots(); },
      [](v1::Progress& progress) { progress.set_count(progress.count() - 1); },
      [](v1::Progress& progress) {
        progress.mutable_collatz()->mutable_witnesses()->DeleteSubrange(
            0, std::min(progress.collatz().witnesses_size(), 1));
      },
      [](v1::Progress& progress) { progress.set_count(0); },
      [](v1::Progress& progress) { progress.mutable_collatz()->add_long_runners("100000"); },
      [](v1::Progress& progress) { progress.mutable_collatz()->add_offshoots("2"); }};
  for (const auto& cheat : cheats) {
    const uint64_t id = rig_.Submit(job_, /*audit_percent=*/100).id();
    const Member eve = rig_.Join("eve" + std::to_string(id));
    DoAltered(eve, cheat);
    rig_.Wait(200);
    Finish(honest);
    ExpectAnswer(job_, id);
    EXPECT_TRUE(IsQuarantined(eve)) << id;
  }
  for (const Member& member : honest) EXPECT_FALSE(IsQuarantined(member));
  EXPECT_EQ(RedoneBlocks(), 0);
}

// A lease with enough forks for a whole sample.
class LongWalkLeaseTest : public WalkLeasesTest {
 protected:
  LongWalkLeaseTest() {
    rig_.Submit(job_);
    for (lease_ = TakeWalk(eve_); !IsLong(); lease_ = TakeWalk(eve_))
      Report(eve_, lease_, 0, TasksOf(lease_));
  }

  bool IsLong() {
    progress_ = Device().Compute(lease_, TasksOf(lease_));
    return std::cmp_greater(progress_.count(), 10 * TasksOf(lease_).size() + 2000) &&
           progress_.collatz().witnesses_size() > 40;
  }

  std::string Refusal() { return rig_.Send(eve_, ReportOf(lease_, 0, progress_)).reason(); }

  Member eve_ = rig_.Join("eve");
  v1::Lease lease_;
  v1::Progress progress_;
};

TEST_F(LongWalkLeaseTest, ItsCountNeedsItsWitnesses) {
  progress_.mutable_collatz()->clear_witnesses();
  EXPECT_THAT(Refusal(), HasSubstr("witnesses of its walk"));
}

TEST_F(LongWalkLeaseTest, CopiesOfOneWitnessCountOnce) {
  auto& witnesses = *progress_.mutable_collatz()->mutable_witnesses();
  std::fill(witnesses.begin() + 1, witnesses.end(), witnesses[0]);
  EXPECT_THAT(Refusal(), HasSubstr("witnesses of its walk"));
}

TEST_F(LongWalkLeaseTest, ItCannotCountFarMoreThanItWalked) {
  progress_.set_count(64 * progress_.count());
  EXPECT_THAT(Refusal(), HasSubstr("witnesses of its walk"));
}

TEST_F(LongWalkLeaseTest, AForkOfOtherTasksIsNoWitness) {
  const TaskRange tasks = TasksOf(lease_);
  const TaskRange first{tasks.first, tasks.first + tasks.size() / 2};
  Report(eve_, lease_, 0, first);
  progress_ = Device().Compute(lease_, {first.end, tasks.end});
  progress_.mutable_collatz()->add_witnesses(
      Device().Compute(lease_, first).collatz().witnesses(0));
  EXPECT_THAT(rig_.Send(eve_, ReportOf(lease_, 1, progress_)).reason(),
              HasSubstr("which is none of its tasks'"));
}

TEST_F(LongWalkLeaseTest, WhoeverWalksOnlyAPartIsConvictedByOneAudit) {
  const TaskRange tasks = TasksOf(lease_);
  progress_ = Device().Compute(lease_, {tasks.first, tasks.first + tasks.size() / 2});
  progress_.set_end_task(tasks.end);
  ASSERT_EQ(Refusal(), "");
  Finish({rig_.Join("bob")});
  EXPECT_THAT(rig_.Events("conviction"), Contains(HasSubstr("it left out the")));
  EXPECT_TRUE(IsQuarantined(eve_));
}

TEST_F(LongWalkLeaseTest, HoweverItIsCutIntoReportsOrLapsesNobodyIsConvicted) {
  const TaskRange tasks = TasksOf(lease_);
  uint32_t sequence = 0;
  for (int64_t task = tasks.first; task < tasks.end; ++sequence) {
    const int64_t end = task + std::max<int64_t>((tasks.end - task) / 3, 1);
    EXPECT_EQ(Report(eve_, lease_, sequence, {task, end}).reason(), "");
    if (sequence == 2) rig_.Wait(31);
    task = end;
  }
  Finish({eve_, rig_.Join("bob")});
  ExpectAnswer(job_);
  EXPECT_THAT(rig_.Events("conviction"), testing::IsEmpty());
}

TEST_F(LongWalkLeaseTest, VerifyHoldsItsWitnessesAgainstIt) {
  ASSERT_EQ(Refusal(), "");
  const std::string where = " WHERE public_id = '" + lease_.id() + "'";
  rig_.Alter("UPDATE leases SET count = count * 64" + where);
  EXPECT_THAT(rig_.Problems(), Contains(HasSubstr("witnesses of its walk")));
  rig_.Alter("UPDATE leases SET count = count / 64" + where);
  rig_.Alter("INSERT INTO witnesses SELECT id, '5' FROM leases" + where);
  EXPECT_THAT(rig_.Problems(), Contains(HasSubstr("false witness 5")));
  rig_.Alter("DELETE FROM witnesses WHERE n = '5'");
}

class RecheckedWalkTest : public CensusFixture {
 protected:
  static Policy RechecksAll() {
    Policy policy = LeasedWalkPolicy();
    policy.recheck_share = 1;
    return policy;
  }
  RecheckedWalkTest() : CensusFixture(RechecksAll()) {}
};

TEST_F(RecheckedWalkTest, ATrustedDeviceWalksWhatStrangersConfirmAThirdTime) {
  const std::vector<Member> members = {rig_.Enrol("sam"), rig_.Enrol("tom"),
                                       rig_.Join("tess", /*trusted=*/true)};
  rig_.Alter("UPDATE owners SET unapproved = 0, recent_work = 1e6 * (name <> 'tess')");
  rig_.Submit(CensusJob(v1::FIND_CLASS));
  Finish(members);
  ExpectAnswer(CensusJob(v1::FIND_CLASS));
  EXPECT_GT(rig_.CountRows("leases l JOIN blocks b ON b.id = l.block WHERE is_walk AND is_recheck"),
            0);
  EXPECT_THAT(rig_.Events("conviction"), testing::IsEmpty());
}

TEST_F(WalkLeasesTest, FindingsAheadOfTheirTasksDoNoHarmIfTheLeaseEndsFirst) {
  const std::vector<Member> members = {rig_.Join("ann"), rig_.Join("bob")};
  rig_.Submit(job_, /*audit_percent=*/100);
  v1::Lease lease;
  v1::Progress ahead;
  do {
    if (lease.has_walk()) Report(members[0], lease, 0, TasksOf(lease));
    lease = TakeWalk(members[0]);
    ahead = Device().Compute(lease, {TasksOf(lease).first + 1, TasksOf(lease).end});
  } while (ahead.collatz().offshoots().empty());
  Report(members[0], lease, 0, {TasksOf(lease).first, TasksOf(lease).first + 1});
  ahead.set_end_task(ahead.first_task());
  ahead.clear_count();
  ahead.clear_checksum();
  rig_.Send(members[0], ReportOf(lease, 1, ahead));
  rig_.Wait(200);
  Finish(members);
  ExpectAnswer(job_);
  EXPECT_FALSE(IsQuarantined(members[0]));
}

TEST_F(WalkLeasesTest, WhatIsVerifiedIsRightAcrossCrashesLapsesAndANewEnd) {
  const std::vector<Uint128> expected = NaiveAnswer(job_);
  const Member ann = rig_.Join("ann", /*trusted=*/true);
  rig_.Submit(CensusJob(v1::FIND_CLASS, 60'000));
  const v1::Lease outlived = TakeWalk(ann);
  rig_.Control(1, v1::ControlRequest::ACTION_EXTEND, kCensusEnd);
  EXPECT_TRUE(Report(ann, outlived, 0, TasksOf(outlived)).stop());
  for (int round = 0; rig_.Campaign().state() != "done"; ++round) {
    ASSERT_LT(round, 2000);
    if (random_() % 8 == 0) rig_.Restart();
    rig_.DoChores(static_cast<int>(random_() % 3));
    if (const v1::AcquireResponse asked = rig_.Ask(ann); asked.has_lease()) {
      TaskRange tasks = TasksOf(asked.lease());
      if (random_() % 3 == 0) tasks.end -= tasks.size() / 2;
      Report(ann, asked.lease(), 0, tasks);
    }
    const Uint128 frontier = *FromDecimal(rig_.Campaign().collatz().verified_to());
    std::vector<Uint128> records = rig_.Records(1, v1::FIND_CLASS);
    std::erase_if(records, [&](Uint128 n) { return n >= frontier; });
    ASSERT_EQ(records, std::vector(expected.begin(), std::ranges::lower_bound(expected, frontier)));
  }
  ExpectAnswer(job_);
}

}  // namespace
}  // namespace hailstone
