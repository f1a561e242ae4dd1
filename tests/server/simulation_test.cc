// One seed drives the real coordinator, ledger and workers' lease logic through faults; then the
// faults stop, and the campaign must end right. HAILSTONE_SEEDS=FIRST..END chooses the seeds.

#include <spdlog/spdlog.h>

#include <deque>

#include "server/ledger/failure.h"
#include "tests/model/device_survey.h"
#include "tests/model/model_device.h"
#include "tests/model/rig.h"
#include "tests/model/seeds.h"
#include "worker/leasing/coordinator_session.h"

namespace hailstone {
namespace {

constexpr int kStormSteps = 150;
constexpr int kMaxCalmSteps = 20'000;
constexpr int kCallsPerStep = 4;

struct Scenario {
  v1::CollatzJob job;
  std::vector<Uint128> earlier_ends = {};  // It is submitted short, and extended through these.
  bool witnessed = false;
  bool is_far_out = false;
  bool is_sliced = false;
};

// Where paths merge so much that a lease may have hundreds of witnesses, or none. The widest are
// judged by the model of their paths, and the rest exactly. None holds a candidate.
Scenario FarOutScenario(uint64_t choice) {
  struct Range {
    Uint128 from;
    int width_bits;
  };
  const Uint128 one = 1;
  const std::array<Range, 8> ranges = {{{one << 80, 24},
                                        {(one << 96) - (1 << 16), 16},
                                        {one << 64, 28},
                                        {(one << 72) / 5, 25},
                                        {(one << 68) + 12345, 26},
                                        {(one << 90) / 7, 18},
                                        {(one << 76) - (1 << 23), 24},
                                        {(one << 84) / 3, 20}}};
  const auto& [from, width_bits] = ranges[choice % ranges.size()];
  return {.job = RangeJob(from, from + (one << width_bits)),
          .witnessed = choice / ranges.size() % 4 != 0,
          .is_far_out = true,
          .is_sliced = choice / ranges.size() % 2 == 1};
}

// Most have two records, with blocks between and above them that lean on the first.
Scenario ScenarioOf(uint64_t seed) {
  Scenario scenario{RangeJob(14'900'000, 15'800'000), {15'000'000, 15'300'000}, seed % 2 == 0};
  if (seed % 5 == 2) scenario = FarOutScenario(seed / 5);
  if (seed % 5 == 3) scenario.job.set_min_delay(670);
  if (seed % 5 == 4) scenario = {RangeJob(1, 7000), {3000}};
  return scenario;
}

double WidthOf(const v1::CollatzJob& job) {
  return static_cast<double>(*FromDecimal(job.to()) - *FromDecimal(job.from()));
}

Policy PolicyFor(const Scenario& scenario) {
  return {.lease_timeout_ms = 20'000,
          .lease_target_ms = 10'000,
          .first_lease_numbers = scenario.is_far_out ? WidthOf(scenario.job) / 3 : 40'000,
          .task_bits = 5,
          .least_sliced_numbers = scenario.is_sliced ? 0 : collatz::kLeastSlicedNumbers,
          .probation_leases = 2,
          .witness_limits = {.per_block = scenario.witnessed ? 1e30 : 0}};
}

// One owner's way to the coordinator.
class DirectApi final : public WorkerApi {
 public:
  DirectApi(Coordinator& coordinator, std::string token)
      : coordinator_(coordinator), token_(std::move(token)) {}

  absl::StatusOr<v1::HelloResponse> Hello(const v1::HelloRequest& request) override {
    return coordinator_.Hello(token_, request);
  }
  absl::StatusOr<v1::AcquireResponse> Acquire(const v1::AcquireRequest& request) override {
    return coordinator_.Acquire(token_, request);
  }
  absl::StatusOr<v1::ReportResponse> Report(const v1::ReportRequest& request) override {
    return ExamineAndReport(coordinator_, token_, request);
  }
  absl::StatusOr<v1::RenewResponse> Renew(const v1::RenewRequest& request) override {
    return coordinator_.Renew(token_, request);
  }

 private:
  Coordinator& coordinator_;
  std::string token_;
};

struct SimulatedWorker {
  Member member;
  Conduct conduct = Conduct::kHonest;
  int tasks_per_step = 1;
  std::optional<CoordinatorSession> session = {};
  std::optional<v1::Lease> running = {};
  int64_t next_task = 0;
  std::string earlier_lease = {};
  int stalled_steps = 0;
};

class Simulation {
 public:
  explicit Simulation(uint64_t seed)
      : random_(seed), scenario_(ScenarioOf(seed)), rig_(PolicyFor(scenario_), seed) {
    spdlog::set_level(spdlog::level::off);  // Each liar's quarantine is an error to its worker.
    if (OneIn(2)) rig_.ForgetPublishedStarts();
    // Sampling may miss a lie, so only a full double-check can promise the right answer.
    const bool with_liar = OneIn(2);
    ends_.assign(scenario_.earlier_ends.begin(), scenario_.earlier_ends.end());
    ends_.push_back(*FromDecimal(scenario_.job.to()));
    v1::CollatzJob job = scenario_.job;
    job.set_to(ToDecimal(ends_.front()));
    ends_.pop_front();
    rig_.Submit(job, with_liar || OneIn(4) ? 100 : 5);
    for (const char* owner : {"ann", "bob", "cy", "ann"}) Hire(owner, Conduct::kHonest);
    for (int liars = with_liar ? 2 : 0; liars > 0; --liars) {
      Hire("liar", static_cast<Conduct>(1 + random_() % static_cast<int>(Conduct::kWithholdsHits)));
    }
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
    EXPECT_EQ(rig_.Records(),
              scenario_.is_far_out ? std::vector<Uint128>() : NaiveAnswer(scenario_.job));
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

  ModelDevice& Device() const {
    static ModelDevice on_host;
    static ModelDevice on_device(SurveyOnDevice);
    return scenario_.is_far_out ? on_device : on_host;
  }

  void Hire(const std::string& owner, Conduct conduct) {
    const bool trusted = owner == "cy" && OneIn(2);
    workers_.push_back({rig_.Join(owner, trusted, OneIn(2) ? "Acme" : "Zenith"), conduct,
                        static_cast<int>(1 + random_() % 6)});
    StartProcess(workers_.back());
  }

  // It adopts the last one's spool, unless that is lost too.
  void StartProcess(SimulatedWorker& worker) {
    std::vector<SealedReport> spool;
    if (worker.session && OneIn(2)) spool = worker.session->SpoolContents();
    if (spool.size() > 1 && Mishap(4)) std::swap(spool[0], spool[1]);
    WorkerOptions options;
    options.logs_standing = false;
    options.timing.fetch_ahead = options.timing.longest_retry = std::chrono::seconds(2);
    worker.member.hello.set_worker_id("process " + std::to_string(++processes_));
    worker.session.emplace(worker.member.hello, options, "device", random_());
    worker.session->SetDeviceReady(true);
    for (SealedReport& report : spool) worker.session->leases().outbox().Add(std::move(report));
    worker.running.reset();
    worker.earlier_lease.clear();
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
    if (OneIn(30)) StartProcess(AnyWorker());
    if (OneIn(60)) AnyWorker().session->Close(absl::OkStatus(), now_);
    if (OneIn(60)) BreakDevice(AnyWorker());
    if (OneIn(30)) AnyWorker().stalled_steps = static_cast<int>(random_() % 20);
    if (OneIn(75)) rig_.Restart();
    if (OneIn(40)) rig_.JumpClock(static_cast<int64_t>(random_() % 2'000'000) - 1'000'000);
    if (OneIn(30) && !ends_.empty()) Extend();
    if (OneIn(150)) rig_.Control(1, v1::ControlRequest::ACTION_PAUSE);
    if (OneIn(10)) rig_.Control(1, v1::ControlRequest::ACTION_RESUME);
    if (OneIn(8) && !sent_.empty()) {
      const auto& [member, report] = sent_[random_() % sent_.size()];
      rig_.Send(member, *report);
    }
  }

  // The worker's own checks find it out.
  void BreakDevice(SimulatedWorker& worker) {
    if (!worker.running) return;
    v1::DeviceFault fault;
    fault.set_first_doubted_lease_id(worker.earlier_lease);
    worker.session->leases().Fail(fault, now_);
    worker.session->leases().HandBackUncleared(now_);
    worker.session->Close(absl::InternalError("wrong results"), now_);
    worker.running.reset();
  }

  void Step() {
    if (OneIn(2)) {
      rig_.Wait(1);
      now_ += std::chrono::seconds(1);
    }
    SimulatedWorker& worker = AnyWorker();
    if (stormy_ && worker.stalled_steps-- > 0) return;
    Work(worker);
    for (int calls = 0; calls < kCallsPerStep; ++calls) {
      const std::optional<CallRequest> request = worker.session->NextCall(now_);
      if (!request) break;
      worker.session->Receive(Carry(worker.member, *request), now_);
    }
    if (!worker.session->ended()) return;
    // It was told to stop, or its device broke. The coordinator never turns it away.
    const absl::Status outcome = *worker.session->outcome();
    EXPECT_TRUE(outcome.ok() || outcome.message() == "wrong results") << outcome;
    StartProcess(worker);
  }

  void Work(SimulatedWorker& worker) {
    LeaseQueue& leases = worker.session->leases();
    if (!worker.running) {
      worker.running = leases.Start(now_);
      if (!worker.running) return leases.NoteSpotChecks(kSpotChecksToClear, now_);
      worker.next_task = TasksOf(*worker.running).first;
      honest_leases_ += worker.conduct == Conduct::kHonest ? 1 : 0;
    }
    const LeaseQueue::HeldLease* held = leases.First(LeaseQueue::HeldLease::kRunning);
    const bool wanted = held != nullptr && held->wanted;
    if (wanted) Compute(worker);
    if (wanted && worker.next_task < TasksOf(*worker.running).end) return;
    if (leases.FinishWouldDrop()) leases.NoteSpotChecks(kSpotChecksToClear, now_);
    leases.Finish(now_);
    worker.earlier_lease = std::exchange(worker.running, std::nullopt)->id();
  }

  void Compute(SimulatedWorker& worker) {
    const TaskRange tasks =
        TasksOf(*worker.running)
            .Overlap({worker.next_task, worker.next_task + worker.tasks_per_step});
    v1::Progress progress = Device().Compute(
        *worker.running, tasks, Mishap(2) ? worker.conduct : Conduct::kHonest, random_);
    progress.mutable_timings()->set_working_seconds(3.0 * static_cast<double>(tasks.size()) /
                                                    worker.tasks_per_step);
    if (OneIn(5)) {
      v1::Progress ahead;
      ahead.set_first_task(tasks.first);
      ahead.set_end_task(tasks.first);
      ahead.mutable_collatz()->Swap(progress.mutable_collatz());
      worker.session->leases().HoldBack(ahead, now_);
    }
    worker.session->leases().HoldBack(progress, now_);
    worker.session->leases().NoteSpotChecks(random_() % kSpotChecksToClear, now_);
    worker.next_task = tasks.end;
  }

  CallResult Carry(const Member& member, const CallRequest& request) {
    const absl::Status lost = absl::UnavailableError("lost");
    if (Mishap(8)) return lost;
    if (const auto* report = std::get_if<SealedReport>(&request))
      sent_.emplace_back(member, *report);
    DirectApi api(*rig_, member.token);
    if (Mishap(20)) {
      const absl::Status commit = rig_->Batch([&] {
        MakeCall(api, request).IgnoreError();
        throw Failure(absl::AbortedError("power cut before the commit"));
      });
      EXPECT_FALSE(commit.ok());
      return lost;
    }
    CallResult result = MakeCall(api, request);
    EXPECT_TRUE(result.ok()) << result.status();
    return Mishap(12) ? lost : result;
  }

  std::mt19937_64 random_;
  Scenario scenario_;
  Rig rig_;
  Instant now_ = Instant() + std::chrono::hours(1);
  std::deque<Uint128> ends_;
  std::deque<SimulatedWorker> workers_;
  int processes_ = 0;
  std::vector<std::pair<Member, SealedReport>> sent_;
  bool stormy_ = true;
  int64_t honest_leases_ = 0;
};

TEST(SimulationTest, EndsRightOnceTheFaultsStop) {
  const auto [first, end] = ChosenSeeds(200);
  int64_t honest_leases = 0;
  for (uint64_t seed = first; seed < end && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Simulation simulation(seed);
    ASSERT_NO_THROW(simulation.Run());
    simulation.Check();
    honest_leases += simulation.honest_leases();
  }
  std::cout << honest_leases << " honest leases in seeds " << first << ".." << end << "\n";
}

}  // namespace
}  // namespace hailstone
