// Looks after a running worker. It pauses the pool while the volunteer or the rules for resting say
// so, answers `hailstone local`, and notices when to stop.
#pragma once

#include <filesystem>
#include <future>
#include <map>
#include <memory>
#include <string>

#include "cli/interruption.h"
#include "cli/worker/local_channel.h"
#include "cli/worker/rest.h"
#include "common/mutex.h"
#include "worker/worker_pool.h"

namespace hailstone::cli {

// It must outlive the pool. Destroying it may wait on a driver.
class Attendant {
 public:
  // Sets up `worker`, which the pool is then to be made with.
  Attendant(const std::filesystem::path& data, RestRules::Wishes wishes, WorkerOptions& worker);

  // Returns when the pool has finished, or has been told to stop. Says whether Ctrl-C stopped it.
  bool Attend(WorkerPool& pool, Interruption& interruption,
              Interruption::Clock::time_point deadline);

 private:
  bool ShouldPause() const { return paused_by_user_ || !rest_reason_.empty(); }
  void SetPausedByUser(bool paused);
  void SetRestReason(std::string reason);
  void ConsultRules();
  // Never empty, so that a worker that waits for its GPU is seen too.
  std::map<std::string, Activity> Activities();
  std::vector<LocalDevice> Answer(const std::string& request);

  const std::string name_;
  const bool stops_with_log_;
  std::unique_ptr<LocalListener> listener_;  // Null if the data folder does not allow one.

  RestRules rules_;
  std::future<std::string> consultation_;
  Interruption::Clock::time_point consult_at_;
  std::string rest_reason_;
  bool paused_by_user_ = false;

  Mutex mutex_;
  std::map<std::string, Activity> activities_ ABSL_GUARDED_BY(mutex_);  // By label.
};

}  // namespace hailstone::cli
