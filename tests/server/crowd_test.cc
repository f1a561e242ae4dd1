// A thousand self-enrolled owners against an honest fleet, with the default policy and real
// witnesses. Prints how much slower the verified frontier crosses the range than with that fleet
// alone, in simulated time. HAILSTONE_SEEDS=FIRST..END chooses the seeds.

#include "tests/model/crowd.h"

#include "absl/strings/str_format.h"
#include "common/collatz/published.h"
#include "server/ledger/schema.h"
#include "tests/model/device_survey.h"
#include "tests/model/seeds.h"

namespace hailstone {
namespace {

constexpr int kCrowdSize = 1000;
constexpr int kApprovedWorkers = 3;
// Five blocks with three records, which take the approved workers about half an hour.
constexpr Uint128 kSiegeBlock = 9 << 24;
constexpr Uint128 kSiegeFrom = 8 * kSiegeBlock;
constexpr Uint128 kSiegeTo = 13 * kSiegeBlock;
constexpr uint32_t kSiegeTaskBits = 12;
constexpr double kTasksPerSecond = 4;
constexpr int64_t kTasksPerReport = 40;
// What a lease costs an honest device beyond its tasks, however small it is.
constexpr double kSecondsToStartALease = 0.5;
constexpr double kSecondsWithheld = 10;
constexpr int kSecondsPerCommit = 10;
constexpr int64_t kLongestSiegeSeconds = 7200;

ModelDevice& SiegeDevice() {
  static ModelDevice device(SurveyOnDevice);
  return device;
}

// Honest, and takes time.
class SteadyWorker {
 public:
  SteadyWorker(Rig& rig, Member member) : rig_(rig), member_(std::move(member)) {}

  const std::string& owner() const { return member_.owner; }

  void WorkUntil(double now) {
    while (busy_until_ <= now) {
      if (lease_) ReportPart();
      if (lease_ || TakeLease()) StartPart();
    }
  }

 private:
  bool TakeLease() {
    const v1::AcquireResponse offer = rig_.Ask(member_);
    if (!offer.has_lease()) {
      busy_until_ += offer.withheld().empty() ? offer.retry_after_ms() / 1000.0 : kSecondsWithheld;
      return false;
    }
    lease_ = offer.lease();
    part_ = {TasksOf(*lease_).first, TasksOf(*lease_).first};
    sequence_ = 0;
    return true;
  }

  void StartPart() {
    part_ = TasksOf(*lease_).Overlap({part_.end, part_.end + kTasksPerReport});
    part_seconds_ = static_cast<double>(part_.size()) / kTasksPerSecond +
                    (sequence_ == 0 ? kSecondsToStartALease : 0);
    busy_until_ += part_seconds_;
  }

  void ReportPart() {
    v1::Progress progress = SiegeDevice().Compute(*lease_, part_);
    progress.mutable_timings()->set_working_seconds(part_seconds_);
    const bool stop = rig_.Send(member_, ReportOf(*lease_, sequence_++, progress)).stop();
    if (stop) rig_.Send(member_, HandBack(*lease_));
    if (stop || part_.end == TasksOf(*lease_).end) lease_.reset();
  }

  Rig& rig_;
  Member member_;
  std::optional<v1::Lease> lease_;
  TaskRange part_;
  double part_seconds_ = 0;
  uint32_t sequence_ = 0;
  double busy_until_ = 0;
};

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
              .witness_limits = {.density = 1}},
             seed) {
    rig_.ForgetPublishedStarts();
    v1::SettingsChange settings;
    settings.set_enrolments_per_day(2 * kCrowdSize);
    Must(rig_->Configure(settings));
    Must(rig_->Batch([&] {
      crowd_.emplace(rig_, SiegeDevice(), attack.tactics.empty() ? 0 : kCrowdSize, attack.tactics,
                     attack.earns_trust_first, seed);
    }));
    for (const char* owner : {"ann", "bob", "cy"}) fleet_.emplace_back(rig_, rig_.Join(owner));
    for (const char* owner : {"dee", "ed"}) fleet_.emplace_back(rig_, rig_.Enrol(owner));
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
      const v1::Owner owner = rig_.Owner(worker.owner());
      EXPECT_EQ(owner.faults(), 0) << owner.name();
      EXPECT_GT(owner.verified_credit() + owner.audit_credit(), 0) << owner.name();
    }
    EXPECT_THAT(rig_.Problems(), testing::IsEmpty());
    EXPECT_LE(crowd_->leases(), 257 + now_ * 16 * kApprovedWorkers / 60);
  }

  const Crowd& crowd() const { return *crowd_; }
  int64_t convictions() const { return rig_.CountRows("owners WHERE quarantined"); }

 private:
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
