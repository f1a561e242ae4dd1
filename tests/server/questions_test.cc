#include "common/collatz/codec.h"
#include "common/collatz/published.h"
#include "tests/server/fixture.h"

namespace hailstone {
namespace {

class QuestionsTest : public CoordinatorFixture {
 protected:
  QuestionsTest() : CoordinatorFixture({}) {}

  v1::Campaign Ask(const v1::CollatzJob& job) { return rig_.Submit(job, 5, /*reuse=*/true); }

  // Returns the campaign that answered.
  uint64_t ExpectRightAnswer(const v1::CollatzJob& job) {
    const uint64_t id = Ask(job).id();
    DoAll({worker_});
    std::vector<Uint128> answer = rig_.Records(id);
    std::erase_if(answer, [&](Uint128 n) {
      return n < *FromDecimal(job.from()) || n >= *FromDecimal(job.to());
    });
    EXPECT_EQ(answer, NaiveAnswer(job)) << job.DebugString();
    return id;
  }

  absl::Status Refusal(const v1::CollatzJob& job) {
    v1::SubmitRequest request;
    *request.mutable_job()->mutable_collatz() = job;
    EXPECT_EQ(rig_->Submit(request).status(), ValidateSubmission(request));
    return ValidateSubmission(request);
  }

  Member worker_ = rig_.Join("ann", /*trusted=*/true);
};

TEST_F(QuestionsTest, TheSameQuestionResumesOrExtends) {
  EXPECT_EQ(ExpectRightAnswer(RangeJob(1, 5000)), 1);
  EXPECT_EQ(Ask(RangeJob(1, 100)).state(), "done");
  EXPECT_EQ(ExpectRightAnswer(RangeJob(1, 20'000)), 1);
  EXPECT_EQ(ExpectRightAnswer(RangeJob(6171, 30'000)), 1);
}

TEST_F(QuestionsTest, AStoppedCampaignAnswersButIsNotRestarted) {
  ExpectRightAnswer(RangeJob(1, 5000));
  rig_.Control(1, v1::ControlRequest::ACTION_PAUSE);
  EXPECT_EQ(Ask(RangeJob(1, 100)).state(), "paused");
  EXPECT_THROW(Ask(RangeJob(1, 6000)), std::runtime_error);
  rig_.Control(1, v1::ControlRequest::ACTION_CANCEL);
  EXPECT_EQ(ExpectRightAnswer(RangeJob(1, 6000)), 2);
  EXPECT_EQ(rig_.Campaign(1).state(), "cancelled");
}

TEST_F(QuestionsTest, EachOtherQuestionGetsItsOwnCampaign) {
  v1::CollatzJob job = RangeJob(1, 5000);
  EXPECT_EQ(ExpectRightAnswer(job), 1);
  job.set_steps(v1::STEPS_SHORTCUT);
  EXPECT_EQ(ExpectRightAnswer(job), 2);
  job.set_engine(v1::ENGINE_EXHAUSTIVE);
  EXPECT_EQ(ExpectRightAnswer(job), 3);
  job.set_min_delay(110);
  EXPECT_EQ(ExpectRightAnswer(job), 4);
  job.set_min_delay(1000);
  EXPECT_EQ(ExpectRightAnswer(job), 5);
}

TEST_F(QuestionsTest, ASearchFromOneNeverLeansOnThePublishedTable) {
  EXPECT_EQ(rig_.Campaign(ExpectRightAnswer(RangeJob(2, 5000))).collatz().basis(), "published");
  EXPECT_EQ(rig_.Campaign(ExpectRightAnswer(RangeJob(1, 5000))).collatz().basis(), "none");
}

TEST_F(QuestionsTest, TheLedgersOwnRecordsServeAsFarAsTheyReach) {
  ExpectRightAnswer(RangeJob(1, 5000));
  v1::CollatzJob job = RangeJob(3000, 9000);
  job.set_engine(v1::ENGINE_EXHAUSTIVE);
  EXPECT_EQ(rig_.Campaign(ExpectRightAnswer(job)).collatz().basis(), "ledger");
  EXPECT_EQ(Ask(RangeJob(5001, 9000)).collatz().basis(), "published");
}

TEST_F(QuestionsTest, OnlyPublishedRecordsBelowTheStartAreUsed) {
  Ask(RangeJob(14'934'241, kBlockTo));
  const v1::Staircase staircase = rig_.Take(worker_).collatz().plan().staircase();
  EXPECT_EQ(staircase.frontier(), "14934241");
  EXPECT_EQ(staircase.stairs().rbegin()->n(), "11200681");
}

TEST_F(QuestionsTest, AboveAGapAListingIsExactAndRecordsAreCandidates) {
  v1::CollatzJob job = RangeJob(kBlockFrom, kBlockTo);
  *job.mutable_published() = collatz::ToProto(
      collatz::Below(collatz::PublishedRecords(collatz::Steps::kStandard), 4'000'000));
  v1::RecordsRequest request;
  request.set_campaign_id(Ask(job).id());
  DoAll({worker_});
  EXPECT_EQ(rig_.Campaign().collatz().basis_frontier(), "4000000");
  EXPECT_EQ(Must(rig_->ListRecords(request)).records(0).status(), "candidate");
  job.set_min_delay(600);
  request.set_campaign_id(ExpectRightAnswer(job));
  EXPECT_EQ(Must(rig_->ListRecords(request)).records(0).status(), "verified");
  EXPECT_EQ(ExpectRightAnswer(RangeJob(kBlockFrom, kBlockTo)), 3);
}

TEST_F(QuestionsTest, AShortQuestionDoesNotWaitOnALongOpenBlock) {
  const Uint128 from = Uint128{1} << 64;
  Ask(RangeJob(from, from + (Uint128{1} << 52)));
  rig_.Take(worker_);
  EXPECT_EQ(Ask(RangeJob(from, from + (Uint128{1} << 52))).id(), 1);
  EXPECT_EQ(Ask(RangeJob(from, from + 1000)).id(), 2);
}

TEST_F(QuestionsTest, AnOpenEndedCampaignRunsUntilItIsGivenAnEnd) {
  EXPECT_EQ(rig_.Submit({}).collatz().to(), "");
  for (int lease = 0; lease < 2; ++lease) DoOne(worker_);
  EXPECT_EQ(rig_.Campaign().state(), "running");
  EXPECT_THROW(rig_.Control(1, v1::ControlRequest::ACTION_EXTEND, 100), std::runtime_error);
  rig_.Control(1, v1::ControlRequest::ACTION_EXTEND, 60'000);
  DoAll({worker_});
  EXPECT_EQ(rig_.Records(), NaiveAnswer(RangeJob(1, 60'000)));
}

TEST_F(QuestionsTest, BadJobsAreRefusedByName) {
  const auto names = [](const char* cause) {
    return FailsWith(absl::StatusCode::kInvalidArgument, cause);
  };
  EXPECT_THAT(Refusal(RangeJob(5, 5)), names("empty"));
  EXPECT_THAT(Refusal(RangeJob(6, 5)), names("reversed"));
  EXPECT_THAT(Refusal(RangeJob(0, 5)), names("at least 1"));
  EXPECT_THAT(Refusal(RangeJob(1, kStartLimit + 1)), names("2^96"));
  v1::CollatzJob job = RangeJob(1, 1'000'000'000'000);
  job.set_min_delay(1);
  EXPECT_THAT(Refusal(job), names("listing"));
  job = RangeJob(10, 20);
  *job.mutable_published() = collatz::ToProto(collatz::Staircase{{{1, 0}, {2, 5}}, 3});
  EXPECT_THAT(Refusal(job), names("published record 2"));
  EXPECT_EQ(Must(rig_->GetStatus({})).campaigns_size(), 0);
}

TEST_F(QuestionsTest, ADenseListingIsWholeOnceItsLeasesEnd) {
  v1::CollatzJob job = RangeJob(1, 3000);
  job.set_min_delay(0);
  Ask(job);
  const v1::Lease lease = rig_.Take(worker_);
  Report(worker_, lease, 0, {0, TasksOf(lease).end - 1});
  EXPECT_THAT(rig_.Problems(), testing::IsEmpty());
  rig_.Restart();
  rig_.Wait(301);
  ExpectRightAnswer(job);
}

TEST_F(QuestionsTest, AListingThatLeavesOutItsHitsFailsASpotCheck) {
  v1::CollatzJob job = RangeJob(100'000, 103'000);
  job.set_min_delay(100);
  Ask(job);
  DoOne(worker_, Conduct::kWithholdsHits);
  EXPECT_THAT(rig_.StandingOf(worker_).reason(), testing::HasSubstr("left out the hit"));
}

TEST_F(QuestionsTest, SomeTasksOfABlockSettleNoRange) {
  v1::CollatzJob job;
  v1::TaskSelection& selection = *job.mutable_tasks();
  *selection.mutable_geometry() = collatz::ToProto(collatz::Geometry{6, 4, 6});
  selection.set_k2(8);
  selection.set_steps_max(70);
  selection.set_first_block("1");
  selection.set_last_block("1");
  for (const int last_task : {1, 3}) {
    selection.set_last_task(last_task);
    const uint64_t id = Ask(job).id();
    DoAll({worker_});
    const v1::CollatzProgress progress = rig_.Campaign(id).collatz();
    EXPECT_EQ(progress.tasks_verified_to(), "1152");
    EXPECT_EQ(progress.verified_to(), last_task == 3 ? "1152" : "576");
    EXPECT_EQ(progress.searched_to(), progress.verified_to());
  }
}

TEST_F(QuestionsTest, AStartThatReachesOneCannotBeCalledUnresolved) {
  Ask(RangeJob(1, 100));
  const v1::Lease lease = rig_.Take(worker_);
  v1::Progress progress = Device().Compute(lease, TasksOf(lease));
  progress.mutable_collatz()->add_unresolved("27");
  EXPECT_THAT(rig_.Send(worker_, ReportOf(lease, 0, progress)).reason(),
              testing::HasSubstr("reaches 1"));
}

}  // namespace
}  // namespace hailstone
