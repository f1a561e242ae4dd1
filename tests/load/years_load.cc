// Usage: years_load FOLDER DAYS [witnesses|strangers]
//
// 100 GPUs of ten owners and of unequal speeds search on the real coordinator, with every lease
// audited. Its ledger is left in FOLDER, for timing `verify`, `export`, `import` and the checker.
//
// The GPUs are as fast as H200s, and search for path records from 2^71 on. Nothing less could find
// their witnesses, so the coordinator asks for none, and this adds up how many it would ask for.
// With `witnesses` they are scaled down to starts near 2^50, where this machine finds real ones.
// With `strangers` each has an owner of its own, who is drawn for its audits.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <queue>

#include "common/collatz/codec.h"
#include "server/collatz/witnesses.h"
#include "tests/model/device_survey.h"
#include "tests/model/model_device.h"
#include "tests/model/rig.h"

namespace hailstone {
namespace {

constexpr int kGpus = 100;
constexpr int kOwners = 10;
constexpr double kRealRate = 3e15;
constexpr Uint128 kScaledFrom = Uint128{1} << 50;
constexpr double kSecondsPerDay = 86'400;
constexpr double kSecondsToAskAgain = 60;

struct Scenario {
  Policy policy;
  v1::CollatzJob job;
  double rate = 0;  // Of an average GPU.
  std::function<v1::Progress(const v1::Lease&)> compute;
  bool has_strangers = false;  // Each GPU is an approved stranger's.
};

Scenario RealScale() {
  v1::CollatzJob job;
  job.set_from(ToDecimal(Uint128{1} << 71));
  job.set_find(v1::FIND_PATH);
  job.set_engine(v1::ENGINE_PATH);
  return {{.witnesses_per_lease = 0}, job, kRealRate, ExpectedProgress};
}

// One block, in which the slowest GPU's longest lease still holds enough witnesses.
Scenario ScaledDown(double days) {
  const Policy usual;
  const double rate = 2 * usual.witnesses_per_lease * NumbersPerWitness(kScaledFrom) /
                      (static_cast<double>(usual.longest_lease_ms) / 1000);
  const double numbers = kGpus * rate * days * kSecondsPerDay / 2;
  return {
      {.first_lease_numbers = rate * 60, .task_bits = 22, .witness_limits = {.per_block = 1e30}},
      RangeJob(kScaledFrom, kScaledFrom + static_cast<Uint128>(numbers)),
      rate,
      [device = ModelDevice(SurveyOnDevice)](const v1::Lease& lease) mutable {
        return device.Compute(lease, TasksOf(lease));
      }};
}

struct Gpu {
  Member member;
  double rate = 0;
  std::optional<v1::ReportRequest> report = {};
};

// Each GPU acts when its lease would end. The coordinator's own clock stands still, which spares a
// report every two seconds; those change no row's size. Gives the hours that they worked.
double Work(Rig& rig, const Scenario& scenario, double days) {
  using Turn = std::pair<double, int>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  std::vector<Gpu> gpus;
  for (int index = 0; index < kGpus; ++index) {
    gpus.push_back({.member = scenario.has_strangers
                                  ? rig.Enrol("owner " + std::to_string(index))
                                  : rig.Join("owner" + std::to_string(index % kOwners)),
                    .rate = scenario.rate * (0.5 + index / (kGpus - 1.0))});
    turns.emplace(0, index);
  }
  rig.Alter("UPDATE owners SET unapproved = 0");
  double worked_seconds = 0;
  for (int64_t turn = 0; turns.top().first < days * kSecondsPerDay; ++turn) {
    const auto [now, index] = turns.top();
    turns.pop();
    Gpu& gpu = gpus[index];
    if (turn % kGpus == 0) Must(rig->Tick());
    if (const auto report = std::exchange(gpu.report, std::nullopt)) {
      const v1::ReportResponse response = rig.Send(gpu.member, *report);
      if (!response.reason().empty()) throw std::runtime_error(response.reason());
      worked_seconds += report->progress().timings().working_seconds();
    }
    double seconds = kSecondsToAskAgain;
    if (const v1::AcquireResponse response = rig.Ask(gpu.member); response.has_lease()) {
      const v1::Lease& lease = response.lease();
      const v1::CollatzPlan& plan = lease.collatz().plan();
      seconds = static_cast<double>(*FromDecimal(plan.hi()) - *FromDecimal(plan.lo())) *
                static_cast<double>(TasksOf(lease).size()) /
                static_cast<double>(collatz::FromProto(plan.geometry()).TaskCount()) / gpu.rate;
      v1::Progress progress = scenario.compute(lease);
      progress.mutable_timings()->set_working_seconds(seconds);
      gpu.report = ReportOf(lease, 0, progress);
    }
    turns.emplace(now + seconds, index);
  }
  return worked_seconds / 3600;
}

double WitnessesDueByDefault(const std::filesystem::path& path) {
  const Ledger ledger(path, AccessMode::kRead);
  ResultCache cache;
  double due = 0;
  for (const LeaseId id : ledger.leases.OfCampaign({1})) {
    const LeaseRow lease = ledger.leases.Load(id);
    const auto frozen = collatz::FrozenPlanOf(ledger, cache, lease.block);
    if (lease.reported.empty()) continue;
    const double numbers = ledger.coverage.Load(lease.block).WorkOf(lease.reported);
    const uint32_t steps = ChooseWitnessSteps(*frozen, numbers, Policy().witnesses_per_lease);
    due += numbers * WitnessShare(*frozen, steps);
  }
  return due;
}

void RunYearsLoad(const std::filesystem::path& folder, double days, const std::string& mode) {
  Scenario scenario = mode == "witnesses" ? ScaledDown(days) : RealScale();
  scenario.has_strangers = mode == "strangers";
  scenario.policy.requests_per_second_per_owner = 1e9;  // All come at one instant.
  Rig rig(scenario.policy);
  rig.Submit(scenario.job, /*audit_percent=*/100);
  const double hours = Work(rig, scenario, days);
  create_directories(folder);
  const std::filesystem::path ledger = folder / "ledger.sqlite";
  rig.Restart([&] { copy_file(rig.ledger(), ledger); });
  std::printf("%.0f GPU-hours, %.1f%% of the fleet's time, in %ld blocks\n", hours,
              100 * hours / (kGpus * days * 24), rig.CountRows("blocks"));
  std::printf("%ld leases, and %ld audits that agreed\n", rig.CountRows("leases"),
              rig.CountRows("audits WHERE state = 'agreed'"));
  std::printf("%ld witnesses, where the default asks for %.0f\n", rig.CountRows("witnesses"),
              WitnessesDueByDefault(rig.ledger()));
  std::printf("the ledger holds %.1f MB\n", static_cast<double>(file_size(ledger)) / 1e6);
}

}  // namespace
}  // namespace hailstone

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: years_load FOLDER DAYS [witnesses|strangers]");
  hailstone::RunYearsLoad(argv[1], std::stod(argv[2]), argc > 3 ? argv[3] : "");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
