#include "worker/spool_keeper.h"

#include <spdlog/spdlog.h>

namespace hailstone {

SpoolKeeper::SpoolKeeper(Desk& desk, const std::filesystem::path& owner_folder,
                         Desk::Clock::duration adoption_interval)
    : desk_(desk), spool_(owner_folder) {
  Adopt();
  thread_ = std::jthread(
      [this, adoption_interval](const std::stop_token& stop) { Keep(stop, adoption_interval); });
}

SpoolKeeper::~SpoolKeeper() {
  thread_.request_stop();
  thread_.join();
  Store();
  if (spool_.size() > 0) {
    spdlog::info("{} reports wait in the spool; the next worker started here sends them",
                 spool_.size());
  }
}

void SpoolKeeper::Keep(const std::stop_token& stop, Desk::Clock::duration adoption_interval) {
  Desk::Clock::time_point adopt_at = Desk::Clock::now() + adoption_interval;
  while (!stop.stop_requested()) {
    if (Desk::Clock::now() >= adopt_at) {
      if (!desk_.closed()) Adopt();
      adopt_at = Desk::Clock::now() + adoption_interval;
    }
    Store();
    desk_.AwaitNewLegacy(stop, adopt_at);
  }
}

void SpoolKeeper::Adopt() {
  const std::vector<SealedReport> reports = spool_.Adopt();
  if (reports.empty()) return;
  spdlog::info("adopted {} reports that an earlier worker left in the spool", reports.size());
  desk_.Inherit(reports);
}

void SpoolKeeper::Store() {
  const std::vector<SealedReport> legacy = desk_.Legacy();
  const absl::Status stored = spool_.Mirror(legacy);
  if (!stored.ok() && !failing_) {
    spdlog::error("{}; reports are kept in memory until the coordinator has them",
                  std::string(stored.message()));
    failing_ = true;
  } else if (stored.ok() && failing_ && !legacy.empty()) {
    spdlog::info("the spool can be written again");
    failing_ = false;
  }
}

}  // namespace hailstone
