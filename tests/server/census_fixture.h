// Whole censuses on a small scale: the floor is 2^10, and a model device tries every start.
#pragma once

#include "server/ledger/database.h"
#include "tests/server/fixture.h"

namespace hailstone {

inline constexpr Uint128 kCensusEnd = 150'000;

inline Policy CensusPolicy(collatz::CurveOptions curve = {}) {
  Policy policy = SmallPolicy();
  policy.task_bits = 3;
  policy.first_lease_numbers = 20'000;
  policy.least_census = 10'000;
  policy.curve = curve;
  policy.curve.floor_bits = 10;
  return policy;
}

inline v1::CollatzJob CensusJob(v1::Find find, Uint128 to = kCensusEnd,
                                v1::Steps steps = v1::STEPS_STANDARD) {
  v1::CollatzJob job = RangeJob(1, to);
  job.set_find(find);
  job.set_steps(steps);
  job.set_engine(v1::ENGINE_CENSUS);
  return job;
}

inline v1::CollatzJob AnyEngineJob(Uint128 from, Uint128 to) {
  v1::CollatzJob job = RangeJob(from, to);
  job.set_any_engine(true);
  return job;
}

class CensusFixture : public CoordinatorFixture {
 protected:
  using CoordinatorFixture::CoordinatorFixture;

  void Finish(const std::vector<Member>& members) {
    do {
      rig_.DoChores();
    } while (DoAll(members) > 0);
  }

  void ExpectAnswer(const v1::CollatzJob& job, uint64_t campaign = 1) {
    EXPECT_EQ(rig_.Campaign(campaign).state(), "done");
    EXPECT_EQ(rig_.Campaign(campaign).collatz().verified_to(), job.to());
    EXPECT_EQ(rig_.Records(campaign, job.find()), NaiveAnswer(job));
  }

  int64_t Count(const char* query) { return Database(rig_.ledger(), /*create=*/false).Int(query); }
  int64_t RedoneBlocks() {
    return Count("SELECT count(*) FROM blocks WHERE superseded AND NOT is_walk");
  }
};

}  // namespace hailstone
