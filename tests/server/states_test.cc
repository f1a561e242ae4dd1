// The stores keep to the tables of transitions, and to the shape of spans.
#include <set>

#include "server/ledger/ledger.h"
#include "tests/server/fixture.h"

namespace hailstone {
namespace {

template <typename State>
class StateTableTest : public testing::Test {};
using Machines = testing::Types<CampaignState, LeaseState, SpanState, AuditState, BenchmarkVerdict>;
TYPED_TEST_SUITE(StateTableTest, Machines);

TYPED_TEST(StateTableTest, EveryStateIsReachedFromTheFirstAndIsStoredUnderItsOwnName) {
  using Table = StateTable<TypeParam>;
  std::set<TypeParam> reached = {TypeParam{}};
  for (size_t round = 0; round < Table::kNames.size(); ++round) {
    for (const auto& [from, to] : Table::kTransitions) {
      if (reached.contains(from)) reached.insert(to);
    }
  }
  EXPECT_EQ(reached.size(), Table::kNames.size());
  for (const TypeParam state : reached) EXPECT_EQ(StateNamed<TypeParam>(StateName(state)), state);
}

// Tasks 0 to 16 are verified by lease 1, and the rest of the 64 are open.
class StoresTest : public CoordinatorFixture {
 protected:
  StoresTest() {
    rig_.Submit(RangeJob(kBlockFrom, kBlockTo));
    DoOne(rig_.Join("ann", /*trusted=*/true));
  }

  absl::Status Change(const std::function<void(Ledger&)>& change) {
    Ledger ledger(rig_.ledger(), AccessMode::kWrite);
    return ledger.transactions.Run(/*writes=*/true, [&] { change(ledger); });
  }

  absl::Status Set(const Span& span) {
    return Change([&](Ledger& ledger) { ledger.coverage.Set(ledger.coverage.Load({1}), span); });
  }
};

TEST_F(StoresTest, NoTaskIsVerifiedWithoutAReportOrLeasedAgainOnceDone) {
  EXPECT_THAT(Set({{16, 20}, SpanState::kVerified, LeaseId{1}}),
              FailsWith(absl::StatusCode::kInternal, "from open to verified"));
  EXPECT_THAT(Set({{0, 16}, SpanState::kLeased, LeaseId{1}}),
              FailsWith(absl::StatusCode::kInternal, "from verified to leased"));
}

TEST_F(StoresTest, ASpanIsWithinItsBlockAndHasALeaseUnlessOpen) {
  for (const Span& span : {Span{{20, 20}, SpanState::kLeased, LeaseId{1}},
                           Span{{60, 65}, SpanState::kLeased, LeaseId{1}},
                           Span{{16, 20}, SpanState::kLeased}, Span{{8, 20}}}) {
    EXPECT_EQ(Set(span).code(), absl::StatusCode::kInternal);
  }
}

TEST_F(StoresTest, AnEndedLeaseDoesNotEndAgain) {
  EXPECT_THAT(Change([](Ledger& ledger) {
                ledger.leases.Close(ledger.leases.Load({1}), LeaseEnding::kLapsed, "", 0);
              }),
              FailsWith(absl::StatusCode::kInternal, "from closed to closed"));
}

}  // namespace
}  // namespace hailstone
