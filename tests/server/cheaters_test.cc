// One cheater among two honest owners of its speed, with real witnesses and `--audit 5`.
// Prints how many bad leases were accepted before it was caught.

#include <algorithm>

#include "tests/model/device_survey.h"
#include "tests/model/model_device.h"
#include "tests/model/rig.h"
#include "tests/model/seeds.h"

namespace hailstone {
namespace {

constexpr Uint128 kStudyFrom = Uint128{1} << 50;
constexpr int kStudyLeases = 1500;
// By now its audit share is at the floor.
constexpr uint64_t kConfirmedToBeTrusted = 15;

struct Cheat {
  std::string name;
  Conduct conduct = Conduct::kHonest;
  bool earns_trust_first = false;
};

class Study {
 public:
  Study(const Cheat& cheat, uint64_t seed)
      : cheat_(cheat),
        random_(seed),
        rig_({.longest_lease_ms = 0,  // The study counts leases of one length.
              .first_lease_numbers = LeaseNumbers(),
              .task_bits = 17,
              .witness_limits = {.per_block = 1e30}},
             seed) {
    rig_.Submit(
        RangeJob(kStudyFrom, kStudyFrom + static_cast<Uint128>(kStudyLeases * LeaseNumbers())),
        /*audit_percent=*/5);
  }

  // Returns the bad leases that were accepted, or nothing if the work ran out first.
  std::optional<int> RunUntilCaught() {
    bool cheating = !cheat_.earns_trust_first;
    while (!rig_.StandingOf(cheater_).quarantined()) {
      cheating = cheating || rig_.StandingOf(cheater_).confirmed_leases() >= kConfirmedToBeTrusted;
      std::array<const Member*, 3> turns = {&cheater_, &ann_, &bob_};
      std::ranges::shuffle(turns, random_);
      bool any = false;
      for (const Member* member : turns)
        any = Work(*member, cheating && member == &cheater_) || any;
      if (!any) return std::nullopt;
    }
    return static_cast<int>(bad_tasks_.size());
  }

  void CheckThatItsWorkIsRedone() {
    const uint64_t caught_at = highest_task_;
    while (highest_task_ == caught_at) ASSERT_TRUE(Work(ann_, false) && Work(bob_, false));
    // The lowest work goes first, so new work means that all the reopened tasks are done again.
    EXPECT_EQ(rig_.Campaign().collatz().open_blocks(0).tasks_done(), highest_task_);
    EXPECT_FALSE(rig_.StandingOf(ann_).quarantined() || rig_.StandingOf(bob_).quarantined());
    EXPECT_THAT(rig_.Problems(), testing::IsEmpty());
    for (const v1::Result& result : rig_.Results()) {
      if (result.owner() == cheater_.owner &&
          std::ranges::count(bad_tasks_, result.first_task()) > 0) {
        EXPECT_EQ(result.verdict(), "void") << "the bad lease from task " << result.first_task();
      }
    }
  }

 private:
  static double LeaseNumbers() {
    return Policy().witnesses_per_lease * NumbersPerWitness(kStudyFrom);
  }

  bool Work(const Member& member, bool cheats) {
    static ModelDevice device(SurveyOnDevice);
    const v1::AcquireResponse offer = rig_.Ask(member);
    if (!offer.has_lease()) return false;
    const v1::Lease& lease = offer.lease();
    v1::Progress progress =
        device.Compute(lease, TasksOf(lease), cheats ? cheat_.conduct : Conduct::kHonest, random_);
    const bool bad = cheats && progress.SerializeAsString() !=
                                   device.Compute(lease, TasksOf(lease)).SerializeAsString();
    highest_task_ = std::max(highest_task_, lease.end_task());
    full_size_ = std::max(full_size_, TasksOf(lease).size());
    progress.mutable_timings()->set_working_seconds(
        60.0 * static_cast<double>(TasksOf(lease).size()) / static_cast<double>(full_size_));
    const v1::ReportResponse response = rig_.Send(member, ReportOf(lease, 0, progress));
    if (bad && response.outcome() == v1::ReportResponse::OUTCOME_ACCEPTED)
      bad_tasks_.push_back(lease.first_task());
    rig_.JumpClock(1);
    return true;
  }

  Cheat cheat_;
  std::mt19937_64 random_;
  Rig rig_;
  Member cheater_ = rig_.Join("cheater");
  Member ann_ = rig_.Join("ann");
  Member bob_ = rig_.Join("bob");
  int64_t full_size_ = 0;
  uint64_t highest_task_ = 0;
  std::vector<uint64_t> bad_tasks_;
};

class CheatersTest : public testing::TestWithParam<Cheat> {};

TEST_P(CheatersTest, IsCaughtAndItsWorkRedone) {
  const Seeds seeds = ChosenSeeds(1);
  std::vector<int> accepted;
  for (uint64_t seed = seeds.first; seed < seeds.end; ++seed) {
    Study study(GetParam(), seed);
    const std::optional<int> bad_leases = study.RunUntilCaught();
    ASSERT_TRUE(bad_leases) << "seed " << seed;
    accepted.push_back(*bad_leases);
    if (seed == seeds.first) study.CheckThatItsWorkIsRedone();
  }
  std::ranges::sort(accepted);
  std::cout << GetParam().name << ": bad leases accepted, median " << accepted[accepted.size() / 2]
            << ", most " << accepted.back() << "\n";
}

INSTANTIATE_TEST_SUITE_P(
    , CheatersTest,
    testing::Values(Cheat{"SkipsATenth", Conduct::kSkipsATenth},
                    Cheat{"FindsNothing", Conduct::kFindsNothing},
                    Cheat{"ForgesARecord", Conduct::kForgesARecord},
                    Cheat{"TrustedThenSkipsATenth", Conduct::kSkipsATenth, true},
                    Cheat{"TrustedThenFindsNothing", Conduct::kFindsNothing, true}),
    [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace hailstone
