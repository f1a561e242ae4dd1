#include "worker/call_loop.h"

#include <spdlog/spdlog.h>

#include <thread>

#include "common/checksum.h"
#include "worker/spool.h"

namespace hailstone {
namespace {

bool HasNothingToAdd(const CoordinatorSession& session) {
  return session.ended() && IsDeviceIdle(session);
}

void AdoptInto(SharedSession& shared, Spool& spool) {
  const std::vector<SealedReport> reports = spool.Adopt();
  if (reports.empty()) return;
  spdlog::info("adopted {} reports that an earlier worker left in the spool", reports.size());
  shared.Change([&](CoordinatorSession& session, Instant /*now*/) {
    for (const SealedReport& report : reports) session.leases().outbox().Add(report);
  });
}

void KeepInStep(SharedSession& shared, std::unique_ptr<Spool> spool,
                Instant::duration adoption_interval) {
  Instant adopt_at = SteadyNow() + adoption_interval;
  for (bool is_last = false, failing = false; !is_last;) {
    if (SteadyNow() >= adopt_at) {
      if (!shared.Read(IsClosed)) AdoptInto(shared, *spool);
      adopt_at = SteadyNow() + adoption_interval;
    }
    is_last = shared.Read(HasNothingToAdd);
    const uint64_t revision = shared.Read(std::mem_fn(&CoordinatorSession::SpoolRevision));
    const absl::Status stored =
        spool->Mirror(shared.Read(std::mem_fn(&CoordinatorSession::SpoolContents)));
    if (!stored.ok() && !std::exchange(failing, true)) {
      spdlog::error("{}; reports are kept in memory until the coordinator has them",
                    std::string(stored.message()));
    } else if (stored.ok() && spool->size() > 0 && std::exchange(failing, false)) {
      spdlog::info("the spool can be written again");
    }
    shared.Await(
        [&](const auto& session) {
          return HasNothingToAdd(session) || session.SpoolRevision() != revision;
        },
        adopt_at);
  }
  if (spool->size() > 0) {
    spdlog::info("{} reports wait in the spool; the next worker started here sends them",
                 spool->size());
  }
}

// Keeps a spool in step with a session, and adopts what dead processes leave, the first time before
// it returns. Nothing waits for it: a report is safe once it is either spooled or acknowledged. The
// thread ends once the session has, the device has no lease running, and what is unsent is stored.
std::jthread MirrorToSpool(SharedSession& shared, std::unique_ptr<Spool> spool,
                           Instant::duration adoption_interval) {
  AdoptInto(shared, *spool);
  return std::jthread(KeepInStep, std::ref(shared), std::move(spool), adoption_interval);
}

// A spool is its owner's, and only the coordinator knows who that is.
std::unique_ptr<Spool> SpoolOfOwner(const WorkerOptions& options, const v1::HelloResponse& hello,
                                    const std::map<std::string, std::filesystem::path>& sample) {
  std::set<std::filesystem::path> earlier_folders;
  for (const std::string& lease : hello.own_lease_ids()) {
    if (sample.contains(lease)) earlier_folders.insert(sample.at(lease));
  }
  return std::make_unique<Spool>(
      options.spool / Checksum(options.coordinator_id + hello.standing().owner()),
      std::move(earlier_folders));
}

// Nothing once the session has ended.
std::optional<CallRequest> AwaitCall(SharedSession& shared) {
  while (!shared.Read(std::mem_fn(&CoordinatorSession::ended))) {
    const Instant due = shared.Read(std::mem_fn(&CoordinatorSession::NextCallTime));
    shared.Await([due](const auto& session) { return session.NextCallTime() < due; }, due);
    if (auto request = shared.Change(std::mem_fn(&CoordinatorSession::NextCall))) return request;
  }
  return std::nullopt;
}

}  // namespace

void RunCalls(WorkerApi& api, SharedSession& shared, const WorkerOptions& options,
              const std::function<void()>& on_lease_settled) {
  std::jthread mirror;
  while (std::optional<CallRequest> request = AwaitCall(shared)) {
    auto* const hello = std::get_if<v1::HelloRequest>(&*request);
    const bool seeks_spool = hello != nullptr && !mirror.joinable() && !options.spool.empty();
    std::map<std::string, std::filesystem::path> sample;
    if (seeks_spool) sample = SampleSpools(options.spool);
    for (const auto& [lease, folder] : sample) hello->add_spooled_lease_ids(lease);
    const CallResult result = MakeCall(api, *request);
    if (shared.Change([&](auto& session, Instant now) { return session.Receive(result, now); })) {
      on_lease_settled();
    }
    if (seeks_spool && result.ok()) {
      mirror =
          MirrorToSpool(shared, SpoolOfOwner(options, std::get<v1::HelloResponse>(*result), sample),
                        options.timing.adoption_interval);
    }
  }
}

}  // namespace hailstone
