#include "worker/worker_pool.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <future>
#include <random>
#include <thread>

#include "common/collatz/rule_set.h"
#include "common/version.h"
#include "os/process.h"
#include "worker/call_loop.h"

namespace hailstone {
namespace {

v1::HelloRequest HelloFrom(const WorkerDevice& device, const WorkerOptions& options) {
  v1::HelloRequest hello;
  hello.set_protocol_version(kProtocolVersion);
  hello.set_program_version(ProgramVersion());
  hello.set_worker_id(os::RandomHex(16));
  hello.set_name(options.name);
  *hello.mutable_device() = device.description;
  hello.mutable_kinds()->Add(device.kinds.begin(), device.kinds.end());
  for (const uint32_t version : collatz::KnownRuleVersions()) hello.add_rule_versions(version);
  return hello;
}

}  // namespace

struct WorkerPool::Member {
  Member(WorkerDevice given, std::unique_ptr<WorkerApi> connection, const WorkerOptions& options)
      : device(std::move(given)),
        api(std::move(connection)),
        session({HelloFrom(device, options), options, device.label, std::random_device{}()}) {}

  WorkerDevice device;
  std::unique_ptr<WorkerApi> api;
  SharedSession session;
  std::thread supervisor;
};

WorkerPool::WorkerPool(std::vector<WorkerDevice> devices,
                       const std::function<std::unique_ptr<WorkerApi>()>& connect,
                       WorkerOptions options, std::function<void()> on_finished)
    : options_(std::move(options)), on_finished_(std::move(on_finished)) {
  members_.reserve(devices.size());
  for (WorkerDevice& device : devices) {
    members_.push_back(std::make_unique<Member>(std::move(device), connect(), options_));
  }
  for (const auto& member : members_) {
    member->supervisor = std::thread(&WorkerPool::Supervise, this, std::ref(*member));
  }
}

WorkerPool::~WorkerPool() {
  Stop();
  for (const auto& member : members_) member->supervisor.join();
}

void WorkerPool::SetPaused(bool paused) {
  for (const auto& member : members_) {
    member->session.Change(
        [paused](auto& session, Instant now) { session.SetPaused(paused, now); });
  }
}

void WorkerPool::Stop() {
  for (const auto& member : members_) {
    member->session.Change(
        [](auto& session, Instant now) { session.Close(absl::OkStatus(), now); });
  }
}

bool WorkerPool::finished() const {
  const MutexLock lock(mutex_);
  return outcomes_.size() == members_.size();
}

absl::Status WorkerPool::Wait() {
  const MutexLock lock(mutex_);
  while (outcomes_.size() < members_.size()) member_finished_.Wait(mutex_);
  return std::ranges::any_of(outcomes_, &absl::Status::ok) ? absl::OkStatus() : outcomes_.back();
}

std::string WorkerPool::LastDecline() const {
  const MutexLock lock(mutex_);
  return last_decline_;
}

void WorkerPool::Supervise(Member& member) {
  const auto note_decline = [this](const std::string& reason) {
    const MutexLock lock(mutex_);
    last_decline_ = reason;
  };
  // One device's report may open the next block to all of them.
  const auto wake_all = [this] {
    for (const auto& each : members_) {
      each->session.Change([](auto& session, Instant /*now*/) { session.AskAgain(); });
    }
  };
  SharedSession& shared = member.session;
  const std::jthread device([&] { RunDevice(member.device, shared, options_, note_decline); });
  const std::future<void> calls =
      std::async(std::launch::async, [&] { RunCalls(*member.api, shared, options_, wake_all); });

  shared.Await(IsClosed);
  const Instant closed_at = SteadyNow();
  const absl::Status outcome = shared.Read([](const auto& session) { return *session.outcome(); });
  if (!outcome.ok() && members_.size() > 1) spdlog::error("{}", std::string(outcome.message()));
  // A device that does not return in time has its lease ended without it.
  shared.Await(IsDeviceIdle, closed_at + options_.timing.device_grace);
  shared.Change([](auto& session, Instant now) { session.leases().Finish(now); });
  calls.wait_until(closed_at + options_.timing.network_grace);
  member.api->Cancel();
  calls.wait();
  if (NoteFinished(outcome)) on_finished_();
}

bool WorkerPool::NoteFinished(const absl::Status& outcome) {
  const MutexLock lock(mutex_);
  outcomes_.push_back(outcome);
  member_finished_.NotifyAll();
  return outcomes_.size() == members_.size();
}

}  // namespace hailstone
