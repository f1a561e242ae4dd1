#pragma once

#include "tests/model/model_device.h"
#include "tests/model/rig.h"

namespace hailstone {

// One block with the record 14,934,241; in it a first lease is a quarter of the tasks.
inline constexpr Uint128 kBlockFrom = 14'900'000;
inline constexpr Uint128 kBlockTo = 15'200'000;
inline constexpr double kBlockNumbers = 300'000;

inline Policy SmallPolicy(bool witnessed = true) {
  return {.lease_timeout_ms = 30'000,
          .lease_target_ms = 20'000,
          .first_lease_numbers = kBlockNumbers / 4,
          .task_bits = 6,
          .witness_limits = {.per_block = witnessed ? 1e30 : 0}};
}

class CoordinatorFixture : public testing::Test {
 protected:
  explicit CoordinatorFixture(Policy policy = SmallPolicy()) : rig_(policy) {}
  void TearDown() override { EXPECT_THAT(rig_.Problems(), testing::IsEmpty()); }

  static ModelDevice& Device() {
    static ModelDevice device;
    return device;
  }

  // Claims the rate at which the whole lease takes a lease's length, so the next is as large.
  v1::ReportResponse Report(const Member& member, const v1::Lease& lease, uint32_t sequence,
                            TaskRange tasks, Conduct conduct = Conduct::kHonest) {
    v1::Progress progress = Device().Compute(lease, tasks, conduct, random_);
    progress.mutable_timings()->set_working_seconds(20.0 * static_cast<double>(tasks.size()) /
                                                    static_cast<double>(TasksOf(lease).size()));
    return rig_.Send(member, ReportOf(lease, sequence, progress));
  }

  v1::Lease DoOne(const Member& member, Conduct conduct = Conduct::kHonest) {
    v1::Lease lease = rig_.Take(member);
    Report(member, lease, 0, TasksOf(lease), conduct);
    return lease;
  }

  // Returns the number of leases done before none of the members was given another.
  int DoAll(const std::vector<Member>& members, Conduct conduct = Conduct::kHonest) {
    int leases = 0;
    for (int before = -1; before != leases;) {
      before = leases;
      for (const Member& member : members) {
        const v1::AcquireResponse response = rig_.Ask(member);
        if (!response.has_lease()) continue;
        Report(member, response.lease(), 0, TasksOf(response.lease()), conduct);
        ++leases;
      }
    }
    return leases;
  }

  bool IsQuarantined(const Member& member) { return rig_.StandingOf(member).quarantined(); }

  Rig rig_;
  std::mt19937_64 random_{1};
};

}  // namespace hailstone
