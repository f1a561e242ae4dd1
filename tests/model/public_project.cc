#include "tests/model/public_project.h"

#include "server/ledger/schema.h"
#include "tests/model/device_survey.h"

namespace hailstone {

PublicProject::PublicProject(uint64_t seed, double first_tasks)
    : rig_({.lease_timeout_ms = static_cast<int64_t>(5000 * kLeaseSeconds),
            .lease_target_ms = static_cast<int64_t>(1000 * kLeaseSeconds),
            .first_lease_numbers = first_tasks * kTaskNumbers,
            .task_bits = kTaskBits,
            .witness_limits = {.per_block = 1e30},
            .requests_per_second_per_owner = 1e6},  // Many owners enrol at one instant.
           seed),
      ledger_(OpenLedger(rig_.ledger(), AccessMode::kRead)) {
  v1::CollatzJob job = RangeJob(kFrom, 0);
  job.clear_to();
  rig_.Submit(job);
}

ModelDevice& PublicProject::Device() {
  static ModelDevice device(SurveyOnDevice);
  return device;
}

void PublicProject::Employ(const Member& member, double tasks_per_second,
                           const SteadyWorker::Editor& editor) {
  const Speed speed{.tasks_per_second = tasks_per_second,
                    .seconds_per_report = kLeaseSeconds,
                    .seconds_to_start = kLeaseSeconds / 120};
  fleet_.emplace_back(rig_, Device(), member, speed,
                      [this, editor](const v1::Lease& lease, v1::Progress& progress) {
                        if (editor) editor(lease, progress);
                        auto& leases = first_leases_[lease.block_key()];
                        for (auto task = progress.first_task(); task < progress.end_task();
                             ++task) {
                          leases.try_emplace(task, lease.id());
                        }
                      });
}

void PublicProject::Run(const std::function<void()>& each_second) {
  Must(rig_->Batch([&] {
    for (int second = 0; second < kLeaseSeconds; ++second) {
      rig_.Wait(1);
      ++now_;
      each_second();
      for (SteadyWorker& worker : fleet_) worker.WorkUntil(now_);
    }
  }));
}

bool PublicProject::LooksLikeAnAudit(const v1::Lease& lease) const {
  const auto block = first_leases_.find(lease.block_key());
  if (block == first_leases_.end()) return false;
  const auto first = block->second.find(lease.first_task());
  return first != block->second.end() && first->second != lease.id();
}

bool PublicProject::IsVerified(const std::string& lease_id) {
  return ledger_->Exists(
      "SELECT 1 FROM leases l CROSS JOIN spans s ON s.block = l.block AND s.first_task >= "
      "l.first_task AND s.first_task < l.end_task WHERE public_id = ? AND s.lease = l.id "
      "AND s.state IN ('verified', 'confirmed')",
      {lease_id});
}

int64_t PublicProject::VerifiedBlocks() {
  return ledger_->Int("SELECT count(*) FROM blocks WHERE NOT superseded AND position < ?",
                      {*FromDecimal(rig_.Campaign().collatz().verified_to())});
}

}  // namespace hailstone
