// Usage: fleet_load [WORKERS]
//
// The workers, each on its own TLS connection, report real witnesses to a coordinator in
// another process as fast as it acknowledges them. Each does a new lease, and then audits
// another's.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <thread>

#include "common/version.h"
#include "os/process.h"
#include "rpc/client.h"
#include "server/grpc/server.h"
#include "server/ledger/schema.h"
#include "tests/model/device_survey.h"
#include "tests/model/model_device.h"
#include "tests/model/rig.h"

namespace hailstone {
namespace {

constexpr int kOwners = 20;
constexpr int kThreads = 300;
// A minute's lease with a report every five seconds.
constexpr int kReportsPerLease = 12;
constexpr Uint128 kLoadFrom = Uint128{1} << 50;

double LeaseNumbers() { return Policy().witnesses_per_lease * NumbersPerWitness(kLoadFrom); }

// Writes a join string for each owner to `joins`, and serves until `quit` closes.
void Serve(const DataFolder& folder, int fleet_size, FILE* joins, int quit) {
  CoordinatorOptions options;
  options.ledger = folder.Ledger();
  options.policy = {.first_lease_numbers = LeaseNumbers(),
                    .task_bits = 22,
                    .witness_limits = {.per_block = 1e30}};
  const auto coordinator = Must(Coordinator::Open(options));
  v1::SubmitRequest request;
  *request.mutable_job()->mutable_collatz() =
      RangeJob(kLoadFrom, kLoadFrom + static_cast<Uint128>(2.1 * fleet_size * LeaseNumbers()));
  Must(coordinator->Submit(request));
  std::vector<std::string> tokens;
  for (int owner = 0; owner < kOwners; ++owner) {
    v1::InviteRequest invitation;
    invitation.set_owner("owner" + std::to_string(owner));
    tokens.push_back(Must(coordinator->Invite(invitation)).token());
  }
  GrpcServerOptions serving;
  serving.folder = folder;
  const auto server = Must(GrpcServer::Start(*coordinator, serving));
  for (const std::string& token : tokens) {
    std::fprintf(joins, "%s\n", FormatJoinString({server->endpoint(), token}).c_str());
  }
  std::fflush(joins);
  for (char byte = 0; read(quit, &byte, 1) > 0;) {
  }
}

class LoadWorker {
 public:
  LoadWorker(const Invitation& invitation, int index)
      : api_(MakeWorkerClient(invitation)), id_(std::to_string(index)) {}

  void Join() {
    v1::HelloRequest hello;
    hello.set_protocol_version(kProtocolVersion);
    hello.set_worker_id(id_);
    hello.set_seat(id_);
    hello.add_kinds("collatz");
    Must(api_->Hello(hello));
    Acquire();
  }

  void PrepareReports(ModelDevice& device) {
    const TaskRange tasks = TasksOf(lease_);
    reports_.clear();
    for (int part = 0; part < kReportsPerLease; ++part) {
      v1::Progress progress =
          device.Compute(lease_, {tasks.first + tasks.size() * part / kReportsPerLease,
                                  tasks.first + tasks.size() * (part + 1) / kReportsPerLease});
      progress.mutable_timings()->set_working_seconds(60.0 / kReportsPerLease);
      reports_.push_back(ReportOf(lease_, part, progress));
    }
  }

  void Report(int part) {
    const v1::ReportResponse response = Must(api_->Report(reports_[part]));
    if (response.outcome() != v1::ReportResponse::OUTCOME_ACCEPTED)
      throw std::runtime_error(response.reason());
    if (part + 1 == kReportsPerLease) Acquire();
  }

 private:
  void Acquire() {
    v1::AcquireRequest request;
    request.set_worker_id(id_);
    lease_ = Must(api_->Acquire(request)).lease();
    if (lease_.id().empty()) throw std::runtime_error("the campaign ran out of work");
  }

  std::unique_ptr<WorkerApi> api_;
  std::string id_;
  v1::Lease lease_;
  std::vector<v1::ReportRequest> reports_;
};

// Returns the seconds that `act` took for all the workers.
double ForAll(std::vector<LoadWorker>& workers, const std::function<void(LoadWorker&)>& act) {
  const auto start = std::chrono::steady_clock::now();
  std::atomic<size_t> next = 0;
  {
    std::vector<std::jthread> threads(kThreads);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (size_t index = next++; index < workers.size(); index = next++) act(workers[index]);
      });
    }
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void Drive(int fleet_size, FILE* joins) {
  std::vector<Invitation> invitations;
  std::array<char, 4096> line{};
  while (invitations.size() < kOwners && std::fgets(line.data(), line.size(), joins) != nullptr) {
    invitations.push_back(Must(ParseJoinString(line.data())));
  }
  std::vector<LoadWorker> workers;
  workers.reserve(fleet_size);
  for (int index = 0; index < fleet_size; ++index)
    workers.emplace_back(invitations.at(index % kOwners), index);
  std::printf("%d workers joined in %.1f s\n", fleet_size, ForAll(workers, &LoadWorker::Join));

  ModelDevice device(SurveyOnDevice);
  for (const char* round : {"new leases", "audits"}) {
    for (LoadWorker& worker : workers) worker.PrepareReports(device);
    double seconds = 0;
    for (int part = 0; part < kReportsPerLease; ++part) {
      seconds += ForAll(workers, [&](LoadWorker& worker) { worker.Report(part); });
    }
    std::printf("%s: %.0f durable reports a second, over %.1f s\n", round,
                fleet_size * kReportsPerLease / seconds, seconds);
  }
}

void PrintFootprint(const DataFolder& folder, int fleet_size, const rusage& usage) {
  const auto db = OpenLedger(folder.Ledger(), AccessMode::kRead);
  const auto bytes = static_cast<double>(
      db->Int("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"));
  const int64_t leases = db->Int("SELECT count(*) FROM leases WHERE ending = 'finished'");
  const int64_t agreed = db->Int("SELECT count(*) FROM audits WHERE state = 'agreed'");
  std::printf("%ld leases finished, with %ld witnesses each, and %ld audits agreed\n", leases,
              db->Int("SELECT count(*) FROM witnesses") / leases, agreed);
  if (agreed < fleet_size / 2) throw std::runtime_error("too few audits for a fair measurement");
  std::printf("the coordinator peaked at %ld MiB, and used %ld s of CPU\n", usage.ru_maxrss / 1024,
              usage.ru_utime.tv_sec + usage.ru_stime.tv_sec);
  std::printf("the ledger holds %.2f MB for each 60 leases\n",
              bytes / static_cast<double>(leases) * 60 / 1e6);
}

int RunFleetLoad(int fleet_size) {
  os::AllowManyOpenFiles();
  const ScratchFolder scratch;
  const DataFolder folder{scratch.path()};
  std::array<int, 2> joins{};
  std::array<int, 2> quit{};
  if (pipe(joins.data()) != 0 || pipe(quit.data()) != 0) throw std::runtime_error("no pipes");
  // Before gRPC starts any thread.
  const pid_t coordinator = fork();
  if (coordinator == 0) {
    close(quit[1]);
    Serve(folder, fleet_size, fdopen(joins[1], "w"), quit[0]);
    _exit(0);
  }
  close(joins[1]);
  os::ScheduleAsBatch();  // The load shares the cores, and should take little of them.
  Drive(fleet_size, fdopen(joins[0], "r"));
  close(quit[1]);
  int status = 0;
  rusage usage{};
  wait4(coordinator, &status, 0, &usage);
  PrintFootprint(folder, fleet_size, usage);
  return status == 0 ? 0 : 1;
}

}  // namespace
}  // namespace hailstone

int main(int argc, char** argv) try {
  return hailstone::RunFleetLoad(argc > 1 ? std::stoi(argv[1]) : 10'000);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
