#include "tests/worker/stand_ins.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

namespace hailstone {
namespace {

void Nap() { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

}  // namespace

bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    Nap();
  }
  return true;
}

v1::Lease LeaseOfTasks(const std::string& id, uint64_t tasks) {
  v1::Lease lease;
  lease.set_id(id);
  lease.set_campaign_id(1);
  lease.set_kind("collatz");
  lease.set_block_key("block of " + id);
  lease.set_end_task(tasks);
  lease.set_report_interval_ms(10);
  return lease;
}

v1::Progress PieceOfTasks(uint64_t first, uint64_t end, int witnesses) {
  v1::Progress piece;
  piece.set_first_task(first);
  piece.set_end_task(end);
  piece.set_count(end - first);
  for (int i = 0; i < witnesses; ++i) piece.mutable_collatz()->add_witnesses("27");
  return piece;
}

class BookkeepingCoordinator::Connection final : public WorkerApi {
 public:
  explicit Connection(BookkeepingCoordinator& coordinator) : coordinator_(coordinator) {}

  absl::StatusOr<v1::HelloResponse> Hello(const v1::HelloRequest& request) override {
    return Answer<v1::HelloResponse>([&](Books& books, v1::HelloResponse& /*response*/) {
      books.workers.insert(request.worker_id());
      books.seats.insert(request.seat());
      return absl::OkStatus();
    });
  }

  absl::StatusOr<v1::AcquireResponse> Acquire(const v1::AcquireRequest& request) override {
    return Answer<v1::AcquireResponse>([&](Books& books, v1::AcquireResponse& response) {
      if (!books.workers.contains(request.worker_id())) return absl::NotFoundError("who?");
      ++books.acquires;
      for (const v1::ReportRequest& clearing : request.clearings()) {
        response.add_verdicts()->set_outcome(Enter(books, clearing));
        ++books.clearings_carried;
      }
      ExpectOpenLeasesListed(books, request);
      response.set_retry_after_ms(books.retry_after_ms);
      response.set_withheld(books.withheld);
      response.set_idle(books.queued.empty() && books.idle_when_empty);
      if (books.queued.empty() || !books.quarantine_reason.empty()) return absl::OkStatus();
      *response.mutable_lease() = books.queued.front();
      books.queued.pop_front();
      books.issued[response.lease().id()] = {response.lease(), request.worker_id()};
      books.most_held = std::max<size_t>(books.most_held, request.held_lease_ids_size() + 1);
      return absl::OkStatus();
    });
  }

  absl::StatusOr<v1::ReportResponse> Report(const v1::ReportRequest& request) override {
    return Answer<v1::ReportResponse>([&](Books& books, v1::ReportResponse& response) {
      response.set_outcome(Enter(books, request));
      response.set_stop(books.to_stop.contains(request.lease_id()));
      if (books.replies_to_lose == 0) return absl::OkStatus();
      --books.replies_to_lose;
      return absl::UnavailableError("the reply was lost");
    });
  }

  absl::StatusOr<v1::RenewResponse> Renew(const v1::RenewRequest& request) override {
    return Answer<v1::RenewResponse>([&](Books& books, v1::RenewResponse& response) {
      if (request.leaving() && request.paused()) ++books.pause_notices;
      if (request.leaving() && !request.paused()) books.left.insert(request.worker_id());
      for (const std::string& id : request.lease_ids()) {
        ++books.issued.at(id).renewals;
        if (books.to_stop.contains(id)) response.add_stop_lease_ids(id);
      }
      return absl::OkStatus();
    });
  }

  void Cancel() override { cancelled_ = true; }

 private:
  static void ExpectOpenLeasesListed(const Books& books, const v1::AcquireRequest& request) {
    for (const auto& [id, issued] : books.issued) {
      if (issued.worker_id == request.worker_id() && !issued.handed_back &&
          (issued.uncleared || issued.tasks_done < issued.lease.end_task())) {
        EXPECT_EQ(std::ranges::count(request.held_lease_ids(), id), 1) << id;
      }
    }
  }

  static v1::ReportResponse::Outcome Enter(Books& books, const v1::ReportRequest& report) {
    Books::Issued& issued = books.issued.at(report.lease_id());
    EXPECT_EQ(report.block_key(), issued.lease.block_key());
    if (report.has_progress()) {
      const v1::Progress& progress = report.progress();
      if (books.to_refuse.contains(report.lease_id())) return v1::ReportResponse::OUTCOME_REFUSED;
      if (report.sequence() < issued.reports) return v1::ReportResponse::OUTCOME_REPEATED;
      EXPECT_FALSE(issued.handed_back);
      EXPECT_EQ(report.sequence(), issued.reports);
      EXPECT_EQ(progress.first_task(), issued.tasks_done);
      EXPECT_EQ(progress.count(), progress.end_task() - progress.first_task());
      issued.tasks_done = progress.end_task();
      issued.uncleared = progress.uncleared();
      ++issued.reports;
    }
    if (report.has_fault()) books.faults.push_back(report.fault());
    if (report.hand_back()) {
      issued.handed_back = true;
      issued.declined = report.declined();
    }
    return v1::ReportResponse::OUTCOME_ACCEPTED;
  }

  template <typename Response>
  absl::StatusOr<Response> Answer(const std::function<absl::Status(Books&, Response&)>& answer) {
    while (!cancelled_ && coordinator_.With([](Books& books) { return books.hangs; })) Nap();
    if (cancelled_) return absl::CancelledError();
    return coordinator_.With([&](Books& books) -> absl::StatusOr<Response> {
      if (!books.failure.ok()) {
        ++books.failures_served;
        return books.failure;
      }
      Response response;
      response.mutable_standing()->set_owner(books.owner);
      response.mutable_standing()->set_quarantined(!books.quarantine_reason.empty());
      response.mutable_standing()->set_reason(books.quarantine_reason);
      response.mutable_standing()->set_unapproved(books.unapproved);
      response.mutable_standing()->set_latest_record(books.latest_record);
      RETURN_IF_ERROR(answer(books, response));
      return response;
    });
  }

  BookkeepingCoordinator& coordinator_;
  std::atomic<bool> cancelled_ = false;
};

std::unique_ptr<WorkerApi> BookkeepingCoordinator::Connect() {
  return std::make_unique<Connection>(*this);
}

absl::Status PacedRunner::SelfTest() {
  return ++self_tests <= self_tests_to_pass ? absl::OkStatus()
                                            : absl::DataLossError("27 took 110 steps");
}

absl::Status PacedRunner::Run(const v1::Lease& lease, RunControl& control) {
  EXPECT_GT(self_tests, 0);
  ++leases_started;
  while (building) Nap();
  if (run_failures.contains(lease.id())) return run_failures.at(lease.id());
  uint64_t task = lease.first_task();
  while (task < lease.end_task() && control.KeepGoing()) {
    if (tasks_done >= allowance) {
      if (prepared > 0) RETURN_IF_ERROR(failure_when_held);
      Nap();
      continue;
    }
    std::this_thread::sleep_for(task_time);
    control.Publish(PieceOfTasks(task, task + 1));
    control.NoteSpotChecks(spot_checks_per_task);
    ++task;
    ++tasks_done;
  }
  return absl::OkStatus();
}

WorkerDevice DeviceRunning(PacedRunner& runner) {
  return {.label = "device",
          .description = {},
          .kinds = {"collatz"},
          .open = [&runner]() -> absl::StatusOr<Runners> {
            if (++runner.openings <= runner.failures_to_open) {
              return absl::FailedPreconditionError("no platform");
            }
            runner.open = true;
            const std::shared_ptr<Runner> lent(&runner,
                                               [&runner](Runner*) { runner.open = false; });
            return Runners{{"collatz", lent}};
          },
          .retries = {std::chrono::milliseconds(1), std::chrono::milliseconds(4)}};
}

}  // namespace hailstone
