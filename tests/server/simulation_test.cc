// One seed drives the real coordinator and ledger through faults; then the faults stop, and the
// campaign must end right. HAILSTONE_SEEDS=FIRST..END chooses the seeds.

#include <deque>

#include "server/ledger/failure.h"
#include "tests/model/model_device.h"
#include "tests/model/rig.h"
#include "tests/model/seeds.h"

namespace hailstone {
namespace {

constexpr int kStormSteps = 150;
constexpr int kMaxCalmSteps = 20'000;

struct Scenario {
  v1::CollatzJob job;
  std::vector<Uint128> earlier_ends;  // It is submitted short, and extended through these.
  bool witnessed = false;
};

// Two records, with blocks between and above them that lean on the first.
Scenario ScenarioOf(uint64_t seed) {
  Scenario scenario{RangeJob(14'900'000, 15'800'000), {15'000'000, 15'300'000}, seed % 2 == 0};
  if (seed % 5 == 3) scenario.job.set_min_delay(670);
  if (seed % 5 == 4) scenario = {RangeJob(1, 7000), {3000}};
  return scenario;
}

Policy PolicyFor(const Scenario& scenario) {
  return {.lease_timeout_ms = 20'000,
          .lease_target_ms = 10'000,
          .first_lease_numbers = 40'000,
          .task_bits = 5,
          .probation_leases = 2,
          .max_witness_density = scenario.witnessed ? 1.0 : 0.0,
          .max_witnesses_per_block = 0};
}

struct SimulatedWorker {
  Member member;
  Conduct conduct = Conduct::kHonest;
  int tasks_per_report = 1;
  std::optional<v1::Lease> lease = {};
  int64_t next_task = 0;
  uint32_t sequence = 0;
  std::deque<v1::ReportRequest> spool = {};
  int stalled_steps = 0;
};

class Simulation {
 public:
  Simulation(uint64_t seed, ModelDevice& device)
      : random_(seed),
        device_(device),
        scenario_(ScenarioOf(seed)),
        rig_(PolicyFor(scenario_), seed) {
    // Sampling may miss a lie, so only a full double-check can promise the right answer.
    const bool with_liar = OneIn(2);
    ends_.assign(scenario_.earlier_ends.begin(), scenario_.earlier_ends.end());
    ends_.push_back(*FromDecimal(scenario_.job.to()));
    v1::CollatzJob job = scenario_.job;
    job.set_to(ToDecimal(ends_.front()));
    ends_.pop_front();
    rig_.Submit(job, with_liar || OneIn(4) ? 100 : 5);
    for (const char* owner : {"ann", "bob", "cy"}) Hire(owner, Conduct::kHonest);
    Hire("ann", Conduct::kHonest);
    if (!with_liar) return;
    Hire("liar", static_cast<Conduct>(1 + random_() % 5));
    Hire("liar", static_cast<Conduct>(1 + random_() % 5));
  }

  void Run() {
    for (int step = 0; step < kStormSteps; ++step) {
      Disturb();
      Step();
    }
    stormy_ = false;
    rig_.Control(1, v1::ControlRequest::ACTION_RESUME);
    while (!ends_.empty()) Extend();
    for (int step = 0; step < kMaxCalmSteps && (step % 8 != 0 || !IsSettled()); ++step) Step();
  }

  void Check() {
    ASSERT_TRUE(IsSettled()) << rig_.Campaign().DebugString();
    EXPECT_EQ(rig_.Records(), NaiveAnswer(scenario_.job));
    EXPECT_THAT(rig_.Problems(), testing::IsEmpty());
    const v1::StatusResponse status = Must(rig_->GetStatus({}));
    double credit = 0;
    for (const v1::Owner& owner : status.owners()) {
      credit += owner.credit();
      if (owner.name() != "liar") {
        EXPECT_EQ(owner.faults(), 0) << owner.name();
      }
    }
    EXPECT_NEAR(credit, status.campaigns(0).work_total(), 0.01);
  }

  int64_t honest_leases() const { return honest_leases_; }

 private:
  bool OneIn(uint64_t n) { return random_() % n == 0; }
  bool Mishap(uint64_t one_in) { return stormy_ && OneIn(one_in); }
  SimulatedWorker& AnyWorker() { return workers_[random_() % workers_.size()]; }

  void Hire(const std::string& owner, Conduct conduct) {
    const bool trusted = owner == "cy" && OneIn(2);
    workers_.push_back({rig_.Join(owner, trusted, OneIn(2) ? "Acme" : "Zenith"), conduct,
                        static_cast<int>(1 + random_() % 6)});
  }

  bool IsSettled() {
    const v1::Campaign campaign = rig_.Campaign();
    return campaign.state() == "done" && campaign.collatz().verified_to() == scenario_.job.to();
  }

  void Extend() {
    rig_.Control(1, v1::ControlRequest::ACTION_EXTEND, ends_.front());
    ends_.pop_front();
  }

  void Disturb() {
    if (OneIn(30)) Kill(AnyWorker());
    if (OneIn(30)) AnyWorker().stalled_steps = static_cast<int>(random_() % 20);
    if (OneIn(75)) rig_.Restart();
    if (OneIn(40)) rig_.JumpClock(static_cast<int64_t>(random_() % 2'000'000) - 1'000'000);
    if (OneIn(30) && !ends_.empty()) Extend();
    if (OneIn(150)) rig_.Control(1, v1::ControlRequest::ACTION_PAUSE);
    if (OneIn(10)) rig_.Control(1, v1::ControlRequest::ACTION_RESUME);
    if (OneIn(8) && !sent_.empty()) {
      const auto& [member, report] = sent_[random_() % sent_.size()];
      rig_.Send(member, report);
    }
  }

  void Kill(SimulatedWorker& worker) {
    if (OneIn(2)) {
      worker.spool.clear();
    } else if (worker.lease) {
      worker.spool.push_back(HandBack(*worker.lease));
    }
    worker.lease.reset();
    worker.member = rig_.Sibling(worker.member);
  }

  void Step() {
    if (OneIn(2)) rig_.Wait(1);
    SimulatedWorker& worker = AnyWorker();
    if (stormy_ && worker.stalled_steps-- > 0) return;
    if (worker.lease) Work(worker);
    while (!worker.spool.empty() && !Mishap(5)) Deliver(worker);
    if (!worker.lease && worker.spool.empty()) Acquire(worker);
  }

  void Acquire(SimulatedWorker& worker) {
    const v1::AcquireResponse response = rig_.Ask(worker.member);
    if (!response.has_lease() || Mishap(15)) return;
    worker.lease = response.lease();
    worker.next_task = TasksOf(response.lease()).first;
    worker.sequence = 0;
    honest_leases_ += worker.conduct == Conduct::kHonest ? 1 : 0;
  }

  void Work(SimulatedWorker& worker) {
    const v1::Lease& lease = *worker.lease;
    const TaskRange tasks =
        TasksOf(lease).Overlap({worker.next_task, worker.next_task + worker.tasks_per_report});
    v1::Progress progress =
        device_.Compute(lease, tasks, Mishap(2) ? worker.conduct : Conduct::kHonest, random_);
    progress.mutable_timings()->set_working_seconds(3.0 * static_cast<double>(tasks.size()) /
                                                    worker.tasks_per_report);
    if (OneIn(5)) {
      v1::Progress ahead;
      ahead.set_first_task(tasks.first);
      ahead.set_end_task(tasks.first);
      ahead.mutable_collatz()->Swap(progress.mutable_collatz());
      worker.spool.push_back(ReportOf(lease, worker.sequence++, ahead));
    }
    worker.spool.push_back(ReportOf(lease, worker.sequence++, progress));
    worker.next_task = tasks.end;
    if (tasks.end == TasksOf(lease).end) worker.lease.reset();
  }

  void Deliver(SimulatedWorker& worker) {
    if (worker.spool.size() > 1 && Mishap(15)) std::swap(worker.spool[0], worker.spool[1]);
    const v1::ReportRequest report = worker.spool.front();
    sent_.emplace_back(worker.member, report);
    if (Mishap(20)) {
      const absl::Status commit = rig_->Batch([&] {
        rig_.Send(worker.member, report);
        throw Failure(absl::AbortedError("power cut before the commit"));
      });
      EXPECT_FALSE(commit.ok());
      return;
    }
    const v1::ReportResponse response = rig_.Send(worker.member, report);
    if (Mishap(10)) return;
    worker.spool.pop_front();
    if (response.stop() && worker.lease && worker.lease->id() == report.lease_id()) {
      worker.spool.push_back(HandBack(*worker.lease));
      worker.lease.reset();
    }
  }

  std::mt19937_64 random_;
  ModelDevice& device_;
  Scenario scenario_;
  Rig rig_;
  std::deque<Uint128> ends_;
  std::vector<SimulatedWorker> workers_;
  std::vector<std::pair<Member, v1::ReportRequest>> sent_;
  bool stormy_ = true;
  int64_t honest_leases_ = 0;
};

TEST(SimulationTest, EndsRightOnceTheFaultsStop) {
  const auto [first, end] = ChosenSeeds(300);
  ModelDevice device;
  int64_t honest_leases = 0;
  for (uint64_t seed = first; seed < end && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Simulation simulation(seed, device);
    ASSERT_NO_THROW(simulation.Run());
    simulation.Check();
    honest_leases += simulation.honest_leases();
  }
  std::cout << honest_leases << " honest leases in seeds " << first << ".." << end << "\n";
}

}  // namespace
}  // namespace hailstone
