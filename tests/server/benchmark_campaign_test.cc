#include "common/benchmark/job.h"
#include "tests/server/fixture.h"

namespace hailstone {
namespace {

using testing::ElementsAre;

constexpr uint64_t kSortOfAThousand = 0x7AEC0B6C3476A14C;
constexpr uint64_t kPastTheReference = uint64_t{1} << 28;

class BenchmarkCampaignTest : public CoordinatorFixture {
 protected:
  uint64_t SubmitSorts(const std::vector<uint64_t>& sizes, const std::string& filter = "") {
    v1::SubmitRequest request;
    v1::BenchmarkJob& job = *request.mutable_job()->mutable_benchmark();
    job.set_device_filter(filter);
    for (const uint64_t n : sizes) {
      v1::Benchmark& run = *job.add_runs();
      run.set_seed(1);
      run.mutable_radix_sort()->set_n(n);
    }
    return Must(rig_->Submit(request)).id();
  }

  v1::ReportResponse Answer(const Member& member, const v1::Lease& lease, uint64_t digest) {
    v1::Progress progress;
    progress.set_end_task(1);
    v1::BenchmarkResult& result = *progress.mutable_benchmark();
    *result.mutable_ran() = benchmark::WithDefaults(lease.benchmark());
    result.set_verified(true);
    result.set_digest(digest);
    return rig_.Send(member, ReportOf(lease, 0, progress));
  }
  void Answer(const Member& member, uint64_t digest) { Answer(member, rig_.Take(member), digest); }

  std::vector<std::string> Verdicts() {
    std::vector<std::string> verdicts;
    for (const v1::Result& result : rig_.Results()) verdicts.push_back(result.verdict());
    return verdicts;
  }

  Member ann_ = rig_.Join("ann");
  Member zoe_ = rig_.Join("zoe", /*trusted=*/false, "Zenith");
};

TEST_F(BenchmarkCampaignTest, RunsOnceOnEveryDevice) {
  SubmitSorts({1000});
  Answer(ann_, kSortOfAThousand);
  EXPECT_TRUE(rig_.Ask(ann_).idle());
  EXPECT_EQ(rig_.Campaign().state(), "running");
  Answer(zoe_, kSortOfAThousand);
  EXPECT_EQ(rig_.Campaign().state(), "done");
  EXPECT_THAT(Verdicts(), ElementsAre("correct", "correct"));
}

TEST_F(BenchmarkCampaignTest, AFilterChoosesTheDevicesOfASweep) {
  SubmitSorts({1000, kPastTheReference}, "zENIth");
  EXPECT_TRUE(rig_.Ask(ann_).idle());
  Answer(zoe_, kSortOfAThousand);
  Answer(zoe_, 7);
  EXPECT_EQ(rig_.Campaign().state(), "done");
  EXPECT_THAT(Verdicts(), ElementsAre("correct", "unconfirmed"));
}

TEST_F(BenchmarkCampaignTest, DoesNotWaitForADeviceThatHasGone) {
  SubmitSorts({1000});
  rig_.Take(zoe_);
  Answer(ann_, kSortOfAThousand);
  rig_.Wait(21);
  EXPECT_EQ(rig_.Campaign().state(), "done");
}

TEST_F(BenchmarkCampaignTest, GoesAheadOfASearchThatKeepsItsProgress) {
  rig_.Submit(RangeJob(kBlockFrom, kBlockTo));
  const v1::Lease search = rig_.Take(ann_);
  SubmitSorts({1000});
  EXPECT_TRUE(Report(ann_, search, 0, {0, 3}).stop());
  rig_.Send(ann_, HandBack(search));
  Answer(ann_, kSortOfAThousand);
  rig_.Wait(21);
  EXPECT_EQ(rig_.Take(ann_).first_task(), 3);
}

TEST_F(BenchmarkCampaignTest, WrongAnswersAreShownAndCountAgainstTheDevice) {
  SubmitSorts({1000, 1000}, "ann");
  Answer(ann_, 7);
  EXPECT_FALSE(rig_.StandingOf(ann_).quarantined());
  Answer(ann_, 7);
  EXPECT_THAT(rig_.StandingOf(ann_).reason(), testing::HasSubstr("radix-sort"));
  EXPECT_THAT(Verdicts(), ElementsAre("wrong", "wrong"));
}

TEST_F(BenchmarkCampaignTest, OtherOwnersSettleAnAnswerTooDearToRecompute) {
  const Member twin = rig_.Sibling(ann_);
  const Member cy = rig_.Join("cy");
  SubmitSorts({kPastTheReference});
  Answer(ann_, 7);
  Answer(twin, 7);
  Answer(zoe_, 8);
  EXPECT_THAT(Verdicts(), ElementsAre("disputed", "disputed", "disputed"));
  Answer(cy, 8);
  EXPECT_THAT(Verdicts(), ElementsAre("wrong", "wrong", "agreed", "agreed"));
}

TEST_F(BenchmarkCampaignTest, ADeviceThatDeclinesOneRunDoesTheNext) {
  SubmitSorts({kPastTheReference, 1000}, "ann");
  rig_.Send(ann_, HandBack(rig_.Take(ann_), "too little memory"));
  Answer(ann_, kSortOfAThousand);
  EXPECT_THAT(Verdicts(), ElementsAre("declined", "correct"));
  EXPECT_THAT(rig_.Results()[0].note(), testing::HasSubstr("too little memory"));
  EXPECT_EQ(rig_.Campaign().state(), "done");
}

TEST_F(BenchmarkCampaignTest, AnotherRunThanTheOneAskedForIsRefused) {
  SubmitSorts({kPastTheReference});
  v1::Lease lease = rig_.Take(ann_);
  lease.mutable_benchmark()->mutable_radix_sort()->set_n(1000);
  EXPECT_EQ(Answer(ann_, lease, kSortOfAThousand).outcome(), v1::ReportResponse::OUTCOME_REFUSED);
}

}  // namespace
}  // namespace hailstone
