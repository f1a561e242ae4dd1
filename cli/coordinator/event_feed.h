// Passes the ledger's events on as they come. It reads them back, rather than being told of them,
// so it sees those of other processes too, and none that was rolled back.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "common/mutex.h"
#include "server/coordinator.h"

namespace hailstone::cli {

class EventFeed {
 public:
  enum class Logged { kAll, kFindsAndFaults };

  // Logs the events from the time `since` on.
  static absl::StatusOr<std::unique_ptr<EventFeed>> ToLog(const Coordinator& coordinator,
                                                          int64_t since, Logged logged);
  // Runs `program` for each notable event, one at a time. The file `cursor` says how far that has
  // got, so a restart loses none.
  static absl::StatusOr<std::unique_ptr<EventFeed>> ToProgram(const Coordinator& coordinator,
                                                              const std::string& program,
                                                              const std::filesystem::path& cursor);

  // Looks for events one last time.
  ~EventFeed();

 private:
  // False if the event is left for another time.
  using Handler = std::function<bool(const v1::Event&)>;

  explicit EventFeed(std::unique_ptr<Coordinator> reader) : reader_(std::move(reader)) {}

  static absl::StatusOr<std::unique_ptr<EventFeed>> AtLatest(const Coordinator& coordinator);
  void Start(Handler handle);
  void AwaitNextLook();
  void CatchUp(const Handler& handle);

  const std::unique_ptr<Coordinator> reader_;
  uint64_t handled_id_ = 0;
  std::atomic<bool> stopping_ = false;
  Mutex mutex_;  // Held to set that, so that the wait cannot miss it.
  ConditionVariable stopped_;
  std::thread thread_;
};

}  // namespace hailstone::cli
