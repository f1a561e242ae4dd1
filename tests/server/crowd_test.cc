// A thousand self-enrolled owners against an honest fleet, with the default policy and real
// witnesses. Prints how much slower the verified frontier crosses the range than with that fleet
// alone, in simulated time. HAILSTONE_SEEDS=FIRST..END chooses the seeds.

#include "tests/model/crowd.h"

#include "absl/strings/str_format.h"
#include "common/collatz/published.h"
#include "server/ledger/schema.h"
#include "tests/model/device_survey.h"
#include "tests/model/seeds.h"
#include "tests/model/steady_worker.h"

namespace hailstone {
namespace {

constexpr int kCrowdSize = 1000;
constexpr int kApprovedWorkers = 5;  // Once the two honest newcomers have earned it.
// Five blocks with three records, which take the approved workers about half an hour.
constexpr Uint128 kSiegeBlock = 9 << 24;
constexpr Uint128 kSiegeFrom = 8 * kSiegeBlock;
constexpr Uint128 kSiegeTo = 13 * kSiegeBlock;
constexpr uint32_t kSiegeTaskBits = 12;
constexpr double kTasksPerSecond = 4;
constexpr int kSecondsPerCommit = 10;
constexpr int64_t kLongestSiegeSeconds = 7200;

ModelDevice& SiegeDevice() {
  static ModelDevice device(SurveyOnDevice);
  return device;
}

struct Attack {
  std::string name;
  std::vector<Tactic> tactics;
  bool earns_trust_first = false;
};

class Siege {
 public:
  Siege(const Attack& attack, uint64_t seed)
      : rig_({.first_lease_numbers = kTasksPerSecond * (kSiegeBlock >> kSiegeTaskBits),
              .task_bits = kSiegeTaskBits,
              .witness_limits = {.per_block = 1e30}},
             seed) {
    rig_.ForgetPublishedStarts();
    v1::SettingsChange settings;
    settings.set_enrolments_per_day(2 * kCrowdSize);
    Must(rig_->Configure(settings));
    Must(rig_->Batch([&] {
      crowd_.emplace(rig_, SiegeDevice(), attack.tactics.empty() ? 0 : kCrowdSize, attack.tactics,
                     attack.earns_trust_first, seed);
    }));
    for (const char* owner : {"ann", "bob", "cy"}) Employ(rig_.Join(owner));
    for (const char* owner : {"dee", "ed"}) Employ(rig_.Enrol(owner));
    rig_.Submit(RangeJob(kSiegeFrom, kSiegeTo));
  }

  // Gives the seconds until all is verified.
  int64_t Run() {
    const std::unique_ptr<Database> ledger = OpenLedger(rig_.ledger(), AccessMode::kRead);
    while (now_ < kLongestSiegeSeconds &&
           rig_.Campaign().collatz().verified_to() != ToDecimal(kSiegeTo)) {
      Must(rig_->Batch([&] {
        for (int second = 0; second < kSecondsPerCommit; ++second) PassASecond();
      }));
      ExpectNothingFalseVerified(*ledger);
    }
    return now_;
  }

  void Check() {
    std::vector<Uint128> records;
    for (const collatz::Stair& record :
         collatz::Below(collatz::PublishedRecords(collatz::Steps::kStandard), kSiegeTo).stairs) {
      if (record.n >= kSiegeFrom) records.push_back(record.n);
    }
    EXPECT_EQ(rig_.Records(), records);
    for (const SteadyWorker& worker : fleet_) {
      const v1::Owner owner = rig_.Owner(worker.member().owner);
      EXPECT_EQ(owner.faults(), 0) << owner.name();
      EXPECT_GT(owner.verified_credit() + owner.audit_credit(), 0) << owner.name();
    }
    EXPECT_THAT(rig_.Problems(), testing::IsEmpty());
    EXPECT_LE(crowd_->leases(), 257 + now_ * 16 * kApprovedWorkers / 60);
  }

  const Crowd& crowd() const { return *crowd_; }
  int64_t convictions() const { return rig_.CountRows("owners WHERE quarantined"); }

 private:
  void Employ(const Member& member) {
    fleet_.emplace_back(rig_, SiegeDevice(), member, Speed{kTasksPerSecond});
  }

  void PassASecond() {
    rig_.Wait(1);
    ++now_;
    crowd_->ActForASecond();
    for (SteadyWorker& worker : fleet_) worker.WorkUntil(static_cast<double>(now_));
  }

  void ExpectNothingFalseVerified(Database& ledger) const {
    if (crowd_->false_leases().empty()) return;
    for (Cursor row = ledger.Query("SELECT public_id FROM spans s JOIN leases l ON l.id = s.lease "
                                   "WHERE s.state IN ('verified', 'confirmed')");
         row.Next();) {
      ASSERT_FALSE(crowd_->false_leases().contains(row.Text())) << "at " << now_ << " s";
    }
  }

  Rig rig_;
  std::optional<Crowd> crowd_;
  std::vector<SteadyWorker> fleet_;
  int64_t now_ = 0;
};

int64_t SecondsAlone(uint64_t seed) {
  static std::map<uint64_t, int64_t> known;
  const auto [entry, fresh] = known.try_emplace(seed);
  if (fresh) {
    Siege peace({}, seed);
    entry->second = peace.Run();
    peace.Check();
  }
  return entry->second;
}

class CrowdTest : public testing::TestWithParam<Attack> {};

TEST_P(CrowdTest, VerifiesNothingFalseFramesNobodyAndCostsAtMostHalf) {
  const Seeds seeds = ChosenSeeds(1);
  for (uint64_t seed = seeds.first; seed < seeds.end; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Siege siege(GetParam(), seed);
    const int64_t seconds = siege.Run();
    siege.Check();
    const int64_t alone = SecondsAlone(seed);
    EXPECT_LE(seconds, 2 * alone);
    EXPECT_GE(siege.crowd().misdeeds(), 5);
    std::cout << absl::StrFormat(
        "%s, seed %d: %.0f%% slower (%d s for %d s); %d leases, %d misused, %d owners convicted\n",
        GetParam().name, seed,
        100 - 100 * static_cast<double>(alone) / static_cast<double>(seconds), seconds, alone,
        siege.crowd().leases(), siege.crowd().misdeeds(), siege.convictions());
  }
}

std::vector<Attack> AllAttacks() {
  std::vector<Attack> attacks = {{"Collude", {Tactic::kCollude}},   {"Skip", {Tactic::kSkip}},
                                 {"Forge", {Tactic::kForge}},       {"Hoard", {Tactic::kHoard}},
                                 {"Fragment", {Tactic::kFragment}}, {"Spoil", {Tactic::kSpoil}},
                                 {"Retract", {Tactic::kRetract}}};
  std::vector<Tactic> all;
  all.reserve(attacks.size());
  for (const Attack& attack : attacks) all.push_back(attack.tactics.front());
  attacks.push_back({"Mix", all});
  attacks.push_back({"EarnTrustThenMix", all, true});
  return attacks;
}

INSTANTIATE_TEST_SUITE_P(, CrowdTest, testing::ValuesIn(AllAttacks()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace hailstone
