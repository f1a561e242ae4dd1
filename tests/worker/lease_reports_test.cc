#include "worker/leasing/lease_reports.h"

#include <gtest/gtest.h>

#include <random>

#include "common/limits.h"
#include "tests/worker/stand_ins.h"

namespace hailstone {
namespace {

TEST(LeaseReports, AddsPiecesUp) {
  LeaseReports reports(LeaseOfTasks("a", 9));
  for (v1::Progress piece : {PieceOfTasks(0, 2, 1), PieceOfTasks(2, 5, 2)}) {
    piece.set_checksum(UINT64_MAX);
    piece.mutable_timings()->set_test_seconds(1.5);
    EXPECT_TRUE(reports.Add(piece).empty());
  }
  const v1::Progress merged = reports.Seal()->progress();
  EXPECT_EQ(merged.first_task(), 0);
  EXPECT_EQ(merged.end_task(), 5);
  EXPECT_EQ(merged.count(), 5);
  EXPECT_EQ(merged.checksum(), UINT64_MAX - 1);
  EXPECT_EQ(merged.timings().test_seconds(), 3);
  EXPECT_EQ(merged.collatz().witnesses_size(), 3);
  EXPECT_EQ(reports.Seal(), nullptr);
}

TEST(LeaseReports, FindingsThatGoAheadTravelAlone) {
  LeaseReports reports(LeaseOfTasks("a", 9));
  reports.Add(PieceOfTasks(0, 2));
  const std::vector<SealedReport> sealed = reports.Add(PieceOfTasks(2, 2, 7));
  ASSERT_EQ(sealed.size(), 2);
  EXPECT_FALSE(sealed[0]->progress().has_collatz());
  EXPECT_EQ(sealed[1]->progress().first_task(), 2);
  EXPECT_EQ(sealed[1]->progress().end_task(), 2);
}

TEST(LeaseReports, AnySplitIsInOrderWholeAndWithinTheLimit) {
  std::mt19937 random(1);
  LeaseReports reports(LeaseOfTasks("a", 1000));
  std::vector<SealedReport> sealed;
  size_t findings = 0;
  for (int i = 0; i < 200; ++i) {
    const uint64_t first = reports.next_task();
    const int found = static_cast<int>(random() % (kMaxFindingsPerReport + 1) >> (random() % 4));
    findings += found;
    for (auto& report : reports.Add(PieceOfTasks(first, first + random() % 5, found))) {
      sealed.push_back(report);
    }
    if (i % 7 == 0 || i == 199) sealed.push_back(reports.Seal());
  }
  std::erase(sealed, nullptr);
  uint64_t next_task = 0;
  for (size_t i = 0; i < sealed.size(); ++i) {
    const v1::Progress& progress = sealed[i]->progress();
    EXPECT_EQ(sealed[i]->sequence(), i);
    EXPECT_EQ(progress.first_task(), next_task);
    EXPECT_LE(progress.collatz().witnesses_size(), kMaxFindingsPerReport);
    next_task = progress.end_task();
    findings -= progress.collatz().witnesses_size();
  }
  EXPECT_EQ(next_task, reports.next_task());
  EXPECT_EQ(findings, 0);
}

TEST(LeaseReports, AReasonFitsTheProtocolWhateverTheDriverSaid) {
  const SealedReport report =
      LeaseReports(LeaseOfTasks("a", 1)).HandBack("bad \xff\n" + std::string(2000, 'x'));
  EXPECT_EQ(report->declined(), "bad ??" + std::string(kMaxReasonBytes - 6, 'x'));
}

}  // namespace
}  // namespace hailstone
