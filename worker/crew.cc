#include "worker/crew.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <future>
#include <thread>

#include "common/version.h"
#include "os/process.h"
#include "worker/courier.h"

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
  return hello;
}

}  // namespace

struct Crew::Member {
  Member(WorkerDevice given, std::unique_ptr<WorkerApi> connection, const WorkerTiming& timing)
      : device(std::move(given)), api(std::move(connection)), desk(timing.fetch_ahead) {}

  WorkerDevice device;
  std::unique_ptr<WorkerApi> api;
  Desk desk;
  std::thread supervisor;
};

Crew::Crew(std::vector<WorkerDevice> devices,
           const std::function<std::unique_ptr<WorkerApi>()>& connect, WorkerOptions options,
           std::function<void()> on_finished)
    : options_(std::move(options)), on_finished_(std::move(on_finished)) {
  members_.reserve(devices.size());
  for (WorkerDevice& device : devices) {
    members_.push_back(std::make_unique<Member>(std::move(device), connect(), options_.timing));
  }
  for (const auto& member : members_) {
    member->supervisor = std::thread(&Crew::Supervise, this, std::ref(*member));
  }
}

Crew::~Crew() {
  Stop();
  for (const auto& member : members_) member->supervisor.join();
}

void Crew::SetPaused(bool paused) {
  for (const auto& member : members_) member->desk.SetPaused(paused);
}

void Crew::Stop() {
  for (const auto& member : members_) member->desk.Close(absl::OkStatus());
}

bool Crew::finished() const {
  const std::lock_guard lock(mutex_);
  return outcomes_.size() == members_.size();
}

absl::Status Crew::Wait() {
  std::unique_lock lock(mutex_);
  member_finished_.wait(lock, [this] { return outcomes_.size() == members_.size(); });
  return std::ranges::any_of(outcomes_, &absl::Status::ok) ? absl::OkStatus() : outcomes_.back();
}

std::string Crew::LastDecline() const {
  for (const auto& member : members_) {
    if (std::string reason = member->desk.last_decline(); !reason.empty()) return reason;
  }
  return "";
}

void Crew::Supervise(Member& member) {
  // One device's report may open the next block to all of them.
  const auto wake_all = [this] {
    for (const auto& each : members_) each->desk.AskAgain();
  };
  const std::jthread device([&] { RunDevice(member.device, member.desk, options_); });
  Courier courier(*member.api, member.desk, HelloFrom(member.device, options_), options_,
                  member.device.label, wake_all);
  const std::future<void> deliveries = std::async(std::launch::async, &Courier::Run, &courier);

  const absl::Status outcome = member.desk.AwaitClose();
  const Desk::Clock::time_point closed_at = Desk::Clock::now();
  if (!outcome.ok() && members_.size() > 1) spdlog::error("{}", std::string(outcome.message()));
  member.desk.AwaitDevice(closed_at + options_.timing.device_grace);
  deliveries.wait_until(closed_at + options_.timing.network_grace);
  member.api->Cancel();
  deliveries.wait();

  std::unique_lock lock(mutex_);
  outcomes_.push_back(outcome);
  const bool last = outcomes_.size() == members_.size();
  lock.unlock();
  member_finished_.notify_all();
  if (last) on_finished_();
}

}  // namespace hailstone
