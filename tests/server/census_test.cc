#include "common/collatz/codec.h"
#include "tests/server/census_fixture.h"

namespace hailstone {
namespace {

using testing::HasSubstr;

class CensusTest : public CensusFixture {
 protected:
  explicit CensusTest(collatz::CurveOptions curve = {}) : CensusFixture(CensusPolicy(curve)) {}
};

TEST_F(CensusTest, FindsBothKindsOfRecordInBothConventions) {
  const std::vector<Member> members = {rig_.Join("ann", false), rig_.Join("bob", false)};
  for (const v1::Steps steps : {v1::STEPS_STANDARD, v1::STEPS_SHORTCUT}) {
    for (const v1::Find find : {v1::FIND_DELAY, v1::FIND_CLASS}) {
      const v1::CollatzJob job = CensusJob(find, kCensusEnd, steps);
      const uint64_t id = rig_.Submit(job, /*audit_percent=*/100).id();
      Finish(members);
      ExpectAnswer(job, id);
      EXPECT_EQ(rig_.Records(id), NaiveAnswer(CensusJob(v1::FIND_DELAY, kCensusEnd, steps)));
    }
  }
  EXPECT_EQ(RedoneBlocks(), 0);
  for (const Member& member : members) EXPECT_FALSE(IsQuarantined(member));
}

TEST_F(CensusTest, EndsAtAnyStart) {
  const Member ann = rig_.Join("ann", /*trusted=*/true);
  // 35655 is a record.
  for (const Uint128 end : {2, 28, 1024, 1025, 2049, 35'655, 35'656}) {
    const uint64_t id = rig_.Submit(CensusJob(v1::FIND_CLASS, end)).id();
    Finish({ann});
    ExpectAnswer(CensusJob(v1::FIND_CLASS, end), id);
  }
}

TEST_F(CensusTest, TheFrontierWaitsForTheWalkAndLeasingDoesNot) {
  const Member ann = rig_.Join("ann", /*trusted=*/true);
  rig_.Submit(CensusJob(v1::FIND_CLASS));
  DoAll({ann});
  const v1::Campaign campaign = rig_.Campaign();
  EXPECT_EQ(campaign.collatz().census().blocks_searched_to(), ToDecimal(kCensusEnd));
  EXPECT_EQ(campaign.collatz().searched_to(), "1");
  EXPECT_EQ(campaign.state(), "running");
  EXPECT_THAT(campaign.holdup(), HasSubstr("backward walk"));
  EXPECT_FALSE(rig_.Ask(ann).idle());
  for (const v1::Record& record : rig_.Answer(1, v1::FIND_CLASS)) {
    EXPECT_EQ(record.status(), "candidate");
  }
  rig_.Wait(60);
  rig_.DoChores();
  EXPECT_GE(rig_.Campaign().last_progress_at(), campaign.last_progress_at() + 60);
  ExpectAnswer(CensusJob(v1::FIND_CLASS));
  EXPECT_TRUE(rig_.Ask(ann).idle());
}

class WideCensusTest : public CensusTest {
 protected:
  WideCensusTest() : CensusTest({.ceiling_height = 6}) {}
};

TEST_F(WideCensusTest, WhatIsVerifiedIsRightAtEveryMomentAndAcrossCrashes) {
  const v1::CollatzJob job = CensusJob(v1::FIND_CLASS);
  const std::vector<Uint128> expected = NaiveAnswer(job);
  const Member ann = rig_.Join("ann", /*trusted=*/true);
  rig_.Submit(job);
  int chores = 0;
  for (int round = 0; rig_.Campaign().state() != "done"; ++round) {
    ASSERT_LT(round, 2000);
    if (random_() % 4 == 0) {
      // A chore that was handed out dies with the coordinator.
      Must(rig_->TakeChore());
      rig_.Restart();
    }
    chores += rig_.DoChores(static_cast<int>(random_() % 3));
    if (const v1::AcquireResponse asked = rig_.Ask(ann); asked.has_lease()) {
      Report(ann, asked.lease(), 0, TasksOf(asked.lease()));
    }
    const Uint128 frontier = *FromDecimal(rig_.Campaign().collatz().verified_to());
    std::vector<Uint128> verified;
    for (const v1::Record& record : rig_.Answer(1, v1::FIND_CLASS)) {
      if (record.status() == "verified") verified.push_back(*FromDecimal(record.n()));
    }
    ASSERT_EQ(verified,
              std::vector(expected.begin(), std::ranges::lower_bound(expected, frontier)));
  }
  EXPECT_GT(chores, 10);
  ExpectAnswer(job);
}

class StagedCensusTest : public CensusTest {
 protected:
  StagedCensusTest() : CensusTest({.least_staged_forks = 0}) {}
};

TEST_F(StagedCensusTest, TheFrontierMovesBeforeTheLongestWalkBegins) {
  constexpr Uint128 kEnd = 1'500'000;
  const Member ann = rig_.Join("ann", /*trusted=*/true);
  rig_.Submit(CensusJob(v1::FIND_CLASS, kEnd));
  DoAll({ann});
  const auto is_last_stage = [&] { return Count("SELECT walk_reach = reach FROM censuses") == 1; };
  ASSERT_FALSE(is_last_stage());
  while (!is_last_stage()) ASSERT_EQ(rig_.DoChores(1), 1);
  const Uint128 frontier = *FromDecimal(rig_.Campaign().collatz().verified_to());
  EXPECT_TRUE(frontier > 1024 && frontier <= kEnd / 32) << ToDecimal(frontier);
  rig_.Restart();
  Finish({ann});
  ExpectAnswer(CensusJob(v1::FIND_CLASS, kEnd));
  EXPECT_EQ(RedoneBlocks(), 0);
}

TEST_F(CensusTest, AChoreIsHandedOutOnceAndOutlivedByANewCurve) {
  rig_.Submit(CensusJob(v1::FIND_CLASS, 5000));
  const std::shared_ptr<Chore> chore = Must(rig_->TakeChore());
  ASSERT_NE(chore, nullptr);
  EXPECT_EQ(Must(rig_->TakeChore()), nullptr);
  rig_.Control(1, v1::ControlRequest::ACTION_EXTEND, kCensusEnd);
  chore->Run({.stop = [] { return false; }, .share = [] { return false; }});
  Must(rig_->FinishChore(*chore));
  EXPECT_EQ(Count("SELECT count(*) FROM walk_bases"), 0);
  Finish({rig_.Join("ann", /*trusted=*/true)});
  ExpectAnswer(CensusJob(v1::FIND_CLASS));
}

TEST_F(CensusTest, ExtendsFromAnyStateWithoutRedoingABlock) {
  const Member ann = rig_.Join("ann", /*trusted=*/true);
  for (const v1::Find find : {v1::FIND_DELAY, v1::FIND_CLASS}) {
    const uint64_t id = rig_.Submit(CensusJob(find, 500)).id();
    for (const Uint128 end : {1500, 7000, 7001, 40'000, 52'528, 150'000}) {
      if (end % 7 == 0) {
        DoOne(ann);
      } else {
        Finish({ann});
      }
      rig_.Control(id, v1::ControlRequest::ACTION_EXTEND, end);
      if (end == 1500 || end == 40'000) continue;
      Finish({ann});
      ExpectAnswer(CensusJob(find, end), id);
    }
  }
  EXPECT_EQ(RedoneBlocks(), 0);
}

TEST_F(CensusTest, AnOpenEndedOneCanBeGivenAnEnd) {
  v1::CollatzJob job = CensusJob(v1::FIND_DELAY);
  job.clear_to();
  const Member ann = rig_.Join("ann", /*trusted=*/true);
  rig_.Submit(job);
  while (FromDecimal(rig_.Campaign().collatz().census().blocks_searched_to()) < 4096) DoOne(ann);
  rig_.Control(1, v1::ControlRequest::ACTION_EXTEND, 20'000);
  Finish({ann});
  ExpectAnswer(CensusJob(v1::FIND_DELAY, 20'000));
}

class HighCurveTest : public CensusTest {
 protected:
  HighCurveTest() : CensusTest({.lift = 12}) {}
};

TEST_F(HighCurveTest, IsNoticedAndItsBlocksAreRedone) {
  const Member ann = rig_.Join("ann", /*trusted=*/true);
  for (const v1::Find find : {v1::FIND_DELAY, v1::FIND_CLASS}) {
    const int64_t before = RedoneBlocks();
    const uint64_t id = rig_.Submit(CensusJob(find)).id();
    DoAll({ann});
    Finish({ann});
    ExpectAnswer(CensusJob(find), id);
    EXPECT_GT(RedoneBlocks(), before);
  }
  EXPECT_FALSE(IsQuarantined(ann));
}

class NoTablesTest : public CensusTest {
 protected:
  NoTablesTest() : CensusTest({.uses_published = false}) { rig_.ForgetPublishedStarts(); }
};

TEST_F(NoTablesTest, NoAnswerChanges) {
  const Member ann = rig_.Join("ann", /*trusted=*/true);
  for (const v1::Steps steps : {v1::STEPS_STANDARD, v1::STEPS_SHORTCUT}) {
    for (const v1::Find find : {v1::FIND_DELAY, v1::FIND_CLASS}) {
      const uint64_t id = rig_.Submit(CensusJob(find, 400'000, steps)).id();
      Finish({ann});
      ExpectAnswer(CensusJob(find, 400'000, steps), id);
    }
  }
}

TEST_F(CensusTest, ALostPieceOfTheWalkIsNoticed) {
  const Member ann = rig_.Join("ann", /*trusted=*/true);
  rig_.Submit(CensusJob(v1::FIND_CLASS));
  DoAll({ann});
  rig_.DoChores(1);
  rig_.Alter("DELETE FROM walk_pieces");
  Finish({ann});
  EXPECT_GT(RedoneBlocks(), 0);
  ExpectAnswer(CensusJob(v1::FIND_CLASS));
}

TEST_F(CensusTest, ARecordThatTurnsUpBelowTheFrontierShowsThatWorkWasLost) {
  const Member ann = rig_.Join("ann", /*trusted=*/true);
  rig_.Submit(CensusJob(v1::FIND_CLASS, 50'000));
  Finish({ann});
  // The mod 9 rule hides these from devices, so only a walk brings them back.
  const std::string lost = " WHERE n % 3 = 2 AND CAST(n AS INTEGER) > 10000";
  rig_.Alter("UPDATE leases SET findings = findings - (SELECT count(*) FROM hits" + lost +
             " AND lease = leases.id)");
  rig_.Alter("DELETE FROM hits" + lost);
  rig_.Alter("DELETE FROM least_starts" + lost);
  rig_.Control(1, v1::ControlRequest::ACTION_EXTEND, 60'000);
  rig_.DoChores();
  EXPECT_GT(RedoneBlocks(), 0);
  EXPECT_EQ(rig_.Campaign().collatz().verified_to(), "1024");
  Finish({ann});
  ExpectAnswer(CensusJob(v1::FIND_CLASS, 60'000));
}

TEST_F(CensusTest, ACheaterChangesNoAnswer) {
  const std::vector<Member> honest = {rig_.Join("ann", false), rig_.Join("bob", false)};
  for (const Conduct conduct :
       {Conduct::kFindsNothing, Conduct::kWithholdsHits, Conduct::kSkipsATenth}) {
    const uint64_t id = rig_.Submit(CensusJob(v1::FIND_CLASS), /*audit_percent=*/100).id();
    const Member eve = rig_.Join("eve" + std::to_string(id), false);
    DoOne(honest[0]);
    DoAll({eve}, conduct);
    rig_.Wait(200);
    Finish(honest);
    ExpectAnswer(CensusJob(v1::FIND_CLASS), id);
  }
  for (const Member& member : honest) EXPECT_FALSE(IsQuarantined(member));
}

TEST_F(CensusTest, IsChosenForALargeSearchFromOne) {
  const auto engine_of = [&](const v1::CollatzJob& job) {
    return rig_.Submit(job).job().collatz().engine();
  };
  EXPECT_EQ(engine_of(AnyEngineJob(1, kCensusEnd)), v1::ENGINE_CENSUS);
  EXPECT_EQ(engine_of(AnyEngineJob(1, 5000)), v1::ENGINE_BOUNDED);
  EXPECT_EQ(engine_of(AnyEngineJob(2, kCensusEnd)), v1::ENGINE_BOUNDED);
  EXPECT_EQ(engine_of(RangeJob(1, kCensusEnd)), v1::ENGINE_BOUNDED);
}

TEST_F(CensusTest, WhatTheLedgerHoldsIsUsedFirst) {
  const auto campaign_for = [&](const v1::CollatzJob& job) {
    return rig_.Submit(job, /*audit_percent=*/5, /*reuse=*/true).id();
  };
  rig_.Submit(RangeJob(1, 20'000));
  EXPECT_EQ(campaign_for(AnyEngineJob(1, 20'000)), 1);
  EXPECT_EQ(campaign_for(CensusJob(v1::FIND_CLASS, 50'000)), 2);
  Finish({rig_.Join("ann", /*trusted=*/true)});
  EXPECT_EQ(campaign_for(AnyEngineJob(30'000, 40'000)), 2);
  EXPECT_EQ(campaign_for(CensusJob(v1::FIND_CLASS, 60'000)), 2);
  const v1::Campaign beyond = rig_.Submit(AnyEngineJob(50'000, 70'000), 5, /*reuse=*/true);
  EXPECT_EQ(beyond.id(), 3);
  EXPECT_EQ(beyond.collatz().basis(), "ledger");
  EXPECT_EQ(campaign_for(AnyEngineJob(1, 90'000)), 2);
  // So far on, starting afresh is sooner than extending either engine's search.
  EXPECT_EQ(campaign_for(AnyEngineJob(1, Uint128{1} << 45)), 4);
  EXPECT_EQ(campaign_for(CensusJob(v1::FIND_CLASS, Uint128{1} << 45)), 5);
  EXPECT_EQ(campaign_for(CensusJob(v1::FIND_CLASS, Uint128{1} << 45)), 5);
}

TEST_F(CensusTest, AShortSearchLeavesACensusThatIsExtendedFarBeyondIt) {
  const auto campaign_for = [&](Uint128 end) {
    return rig_.Submit(CensusJob(v1::FIND_CLASS, end), /*audit_percent=*/5, /*reuse=*/true).id();
  };
  EXPECT_EQ(campaign_for(50'000), 1);
  Finish({rig_.Join("ann", /*trusted=*/true)});
  rig_.Control(1, v1::ControlRequest::ACTION_EXTEND, Uint128{1} << 60);
  EXPECT_EQ(campaign_for(40'000), 1);
  EXPECT_EQ(campaign_for(70'000), 2);
  EXPECT_EQ(campaign_for(Uint128{1} << 60), 1);
}

TEST_F(CensusTest, TheShortestWalkGoesFirstUnlessAnotherHasPriority) {
  const auto bases_of = [&](int campaign) {
    return rig_.CountRows("walk_bases WHERE campaign = " + std::to_string(campaign));
  };
  for (const Uint128 end : {kCensusEnd, kCensusEnd / 2, kCensusEnd / 4}) {
    rig_.Submit(CensusJob(v1::FIND_CLASS, end));
  }
  rig_.DoChores(1);
  EXPECT_GT(bases_of(3), 0);
  EXPECT_EQ(bases_of(1) + bases_of(2), 0);
  rig_.Alter("UPDATE campaigns SET priority = 1 WHERE id = 1");
  rig_.DoChores(1);
  EXPECT_GT(bases_of(1), 0);
  EXPECT_EQ(bases_of(2), 0);
}

TEST_F(CensusTest, AFocusLeavesOtherWalksAndLaterBlocksAlone) {
  constexpr Uint128 kAsked = 30'000;
  const Member ann = rig_.Join("ann", /*trusted=*/true);
  rig_.Submit(CensusJob(v1::FIND_CLASS, 5000));
  DoAll({ann});
  rig_.Submit(CensusJob(v1::FIND_CLASS));
  rig_->FocusOn(2, kAsked);
  Finish({ann});
  const v1::Campaign campaign = rig_.Campaign(2);
  const Uint128 verified_to = *FromDecimal(campaign.collatz().verified_to());
  EXPECT_TRUE(verified_to >= kAsked && verified_to < 2 * kAsked) << ToDecimal(verified_to);
  EXPECT_EQ(campaign.collatz().census().blocks_searched_to(), ToDecimal(verified_to));
  EXPECT_EQ(rig_.Campaign(1).collatz().searched_to(), "1");
  rig_.Restart();
  Finish({ann});
  ExpectAnswer(CensusJob(v1::FIND_CLASS, 5000), 1);
  ExpectAnswer(CensusJob(v1::FIND_CLASS), 2);
}

TEST_F(CensusTest, AWorkerIsIdleWhileOnlyBlocksBeyondTheFocusAreOpen) {
  const Member ann = rig_.Join("ann", /*trusted=*/true);
  rig_.Submit(CensusJob(v1::FIND_CLASS));
  DoOne(ann);
  const v1::Lease later = rig_.Take(ann);
  rig_.Send(ann, HandBack(later));
  rig_->FocusOn(1, *FromDecimal(later.collatz().plan().lo()));
  rig_.DoChores();
  const v1::AcquireResponse asked = rig_.Ask(ann);
  EXPECT_FALSE(asked.has_lease());
  EXPECT_TRUE(asked.idle());
}

}  // namespace
}  // namespace hailstone
