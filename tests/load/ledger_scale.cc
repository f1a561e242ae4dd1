// Times leasing and status beside 100,000 and 1,000,000 finished leases.

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "server/ledger/schema.h"
#include "tests/model/rig.h"

namespace hailstone {
namespace {

constexpr int kSamples = 300;

// Copies the first, real lease and its span onto the tasks after it, in SQL because real calls
// would take minutes. The copies have no witnesses, which neither timed call reads.
void CloneFirstLease(Database& db, int64_t copies) {
  db.Script("BEGIN; DELETE FROM spans WHERE state = 'open'");
  db.Run(
      "WITH RECURSIVE task(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM task WHERE i < ?) "
      "INSERT INTO leases (public_id, campaign, block, worker, owner, standing, first_task, "
      "next_task, end_task, witness_steps, sequence, state, ending, issued_at, deadline_ms) "
      "SELECT lower(hex(randomblob(16))), campaign, block, worker, owner, standing, i, i + 1, "
      "i + 1, witness_steps, sequence, state, ending, issued_at, deadline_ms "
      "FROM task, (SELECT * FROM leases WHERE id = 1)",
      {copies});
  db.Script(
      "INSERT INTO spans SELECT block, first_task, next_task, 'verified', id FROM leases WHERE id "
      "> 1");
  db.Run("INSERT INTO spans SELECT id, ? + 1, end_task, 'open', NULL FROM blocks", {copies});
  db.Run(
      "UPDATE blocks SET tasks_unreported = tasks_unreported - ?1, tasks_unverified = "
      "tasks_unverified - ?1",
      {copies});
  db.Run("UPDATE owners SET credit = credit * (?1 + 1), verified_credit = credit * (?1 + 1)",
         {copies});
  db.Run("UPDATE campaigns SET work_done = work_done * (? + 1)", {copies});
  db.Script("COMMIT");
}

class AgedLedger {
 public:
  explicit AgedLedger(int64_t leases) {
    rig_.Submit(RangeJob(Uint128{1} << 64, Uint128{1} << 65));
    Finish(rig_.Take(member_));
    CloneFirstLease(*OpenLedger(rig_.ledger(), AccessMode::kWrite), leases - 1);
    if (!rig_.Problems().empty()) throw std::runtime_error(rig_.Problems().front());
    rig_.Restart();
  }

  void Sample() {
    v1::Lease lease;
    Time(leasing_ms_, [&] { lease = rig_.Take(member_); });
    Finish(lease);
    Time(status_ms_, [&] { Must(rig_->GetStatus({})); });
  }

  void Print(const char* name) {
    std::ranges::sort(leasing_ms_);
    std::ranges::sort(status_ms_);
    std::printf(
        "%9s finished leases: leasing %.3f ms, status %.3f ms (medians; slowest status %.1f ms)\n",
        name, leasing_ms_[kSamples / 2], status_ms_[kSamples / 2], status_ms_.back());
  }

 private:
  static void Time(std::vector<double>& samples, const std::function<void()>& call) {
    const auto start = std::chrono::steady_clock::now();
    call();
    samples.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
            .count());
  }

  void Finish(const v1::Lease& lease) {
    v1::Progress progress;
    progress.set_first_task(lease.first_task());
    progress.set_end_task(lease.end_task());
    progress.mutable_timings()->set_working_seconds(60);
    rig_.Send(member_, ReportOf(lease, 0, progress));
  }

  // It asks for no witnesses, so that reports with none are true.
  Rig rig_{{.longest_lease_ms = 0, .first_lease_numbers = 1, .witnesses_per_lease = 0}};
  Member member_ = rig_.Join("ann", /*trusted=*/true);
  std::vector<double> leasing_ms_;
  std::vector<double> status_ms_;
};

}  // namespace
}  // namespace hailstone

int main() try {
  hailstone::AgedLedger young(100'000);
  hailstone::AgedLedger old(1'000'000);
  for (int sample = 0; sample < hailstone::kSamples; ++sample) {
    young.Sample();
    old.Sample();
  }
  young.Print("100,000");
  old.Print("1,000,000");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
