// A coordinator and a device that do as a test tells them, for driving the real lease loop.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/mutex.h"
#include "rpc/api.h"
#include "worker/device_loop.h"

namespace hailstone {

// Waits for `condition`; false if it never comes true.
[[nodiscard]] bool Eventually(const std::function<bool()>& condition);

v1::Lease LeaseOfTasks(const std::string& id, uint64_t tasks);

// Tasks [first, end), with `witnesses` findings. Each task adds one to the count.
v1::Progress PieceOfTasks(uint64_t first, uint64_t end, int witnesses = 0);

// Keeps the protocol's books, and fails the test if a worker breaks its rules.
class BookkeepingCoordinator {
 public:
  struct Books {
    std::string owner = "alice";
    std::deque<v1::Lease> queued;
    bool idle_when_empty = true;
    uint32_t retry_after_ms = 10;
    absl::Status failure;  // The answer to every call, unless it is OK.
    bool hangs = false;    // Calls return only when they are cancelled.
    int replies_to_lose = 0;
    std::string quarantine_reason;
    bool unapproved = false;
    std::string withheld;
    std::string latest_record;
    std::set<std::string> to_stop;
    std::set<std::string> to_refuse;

    struct Issued {
      v1::Lease lease;
      std::string worker_id;
      uint64_t tasks_done = 0;
      uint32_t reports = 0;
      int renewals = 0;
      bool uncleared = false;
      bool handed_back = false;
      std::string declined{};
    };
    std::map<std::string, Issued> issued;
    std::vector<v1::DeviceFault> faults;
    std::set<std::string> workers;
    std::set<std::string> seats;
    std::set<std::string> left;
    int pause_notices = 0;
    int acquires = 0;
    int clearings_carried = 0;
    int failures_served = 0;
    size_t most_held = 0;
  };

  std::unique_ptr<WorkerApi> Connect();

  // Gives `use` the books, with nothing else touching them.
  auto With(const auto& use) {
    const MutexLock lock(mutex_);
    return use(books_);
  }
  Books books() {
    return With([](const Books& books) { return books; });
  }
  [[nodiscard]] bool Sees(const std::function<bool(Books&)>& condition) {
    return Eventually([&] { return With(condition); });
  }

 private:
  class Connection;

  Mutex mutex_;
  Books books_ ABSL_GUARDED_BY(mutex_);
};

// Finishes one task after another, as far as it is allowed to.
class PacedRunner final : public Runner {
 public:
  absl::Status SelfTest() override;
  void Prepare(const v1::Lease& /*lease*/) override { ++prepared; }
  absl::Status Run(const v1::Lease& lease, RunControl& control) override;

  // Set before the pool starts.
  std::chrono::microseconds task_time{0};
  std::map<std::string, absl::Status> run_failures;  // By lease.
  absl::Status failure_when_held;  // Once the allowance is spent, and the next lease is prepared.
  int self_tests_to_pass = 1'000'000;
  uint32_t spot_checks_per_task = kSpotChecksToClear;  // They follow it.

  std::atomic<uint64_t> allowance = UINT64_MAX;  // Tasks in all.
  std::atomic<int> failures_to_open = 0;
  std::atomic<bool> building = false;  // While set, a lease's start ignores everything.

  std::atomic<uint64_t> tasks_done = 0;
  std::atomic<int> leases_started = 0;
  std::atomic<int> self_tests = 0;
  std::atomic<int> prepared = 0;
  std::atomic<int> openings = 0;
  std::atomic<bool> open = false;
};

// `runner` must outlive the pool.
WorkerDevice DeviceRunning(PacedRunner& runner);

}  // namespace hailstone
