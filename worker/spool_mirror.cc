#include "worker/spool_mirror.h"

#include <spdlog/spdlog.h>

#include <functional>

namespace hailstone {

SpoolMirror::SpoolMirror(SharedSession& shared, const std::filesystem::path& owner_folder,
                         Instant::duration adoption_interval)
    : shared_(shared), spool_(owner_folder) {
  Adopt();
  thread_ = std::thread(&SpoolMirror::Follow, this, adoption_interval);
}

SpoolMirror::~SpoolMirror() {
  shared_.Change([this](const CoordinatorSession&, Instant) { stopping_ = true; });
  thread_.join();
  Store();
  if (spool_.size() > 0) {
    spdlog::info("{} reports wait in the spool; the next worker started here sends them",
                 spool_.size());
  }
}

void SpoolMirror::Follow(Instant::duration adoption_interval) {
  Instant adopt_at = SteadyNow() + adoption_interval;
  while (!stopping_) {
    if (SteadyNow() >= adopt_at) {
      if (!shared_.Read(IsClosed)) Adopt();
      adopt_at = SteadyNow() + adoption_interval;
    }
    const uint64_t stored = shared_.Read(std::mem_fn(&CoordinatorSession::SpoolRevision));
    Store();
    shared_.Await(
        [&](const auto& session) { return stopping_ || session.SpoolRevision() != stored; },
        adopt_at);
  }
}

void SpoolMirror::Adopt() {
  const std::vector<SealedReport> reports = spool_.Adopt();
  if (reports.empty()) return;
  spdlog::info("adopted {} reports that an earlier worker left in the spool", reports.size());
  shared_.Change([&](CoordinatorSession& session, Instant /*now*/) {
    for (const SealedReport& report : reports) session.leases().outbox().Add(report);
  });
}

void SpoolMirror::Store() {
  const std::vector<SealedReport> contents =
      shared_.Read(std::mem_fn(&CoordinatorSession::SpoolContents));
  const absl::Status stored = spool_.Mirror(contents);
  if (!stored.ok() && !failing_) {
    spdlog::error("{}; reports are kept in memory until the coordinator has them",
                  std::string(stored.message()));
    failing_ = true;
  } else if (stored.ok() && failing_ && !contents.empty()) {
    spdlog::info("the spool can be written again");
    failing_ = false;
  }
}

}  // namespace hailstone
