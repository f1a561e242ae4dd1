// The tables `leases` and `pending_review`. A row is one attempt at a run of tasks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/task_range.h"
#include "hailstone/v1/worker.pb.h"
#include "server/ledger/database.h"
#include "server/ledger/standing_store.h"
#include "server/ledger/states.h"

namespace hailstone {

// The count and checksum of a lease that has them. It adds up over tasks.
struct CountedSum {
  uint64_t count = 0;
  uint64_t checksum = 0;

  CountedSum operator+(CountedSum other) const {
    return {count + other.count, checksum + other.checksum};
  }
  bool operator==(const CountedSum&) const = default;
};

struct LeaseRow {
  LeaseId id = {};
  std::string public_id = {};
  // The first row with this public_id, under which findings are kept. A row that has ended may be
  // under audit, so a late report starts another.
  LeaseId origin = {};
  CampaignId campaign = {};
  BlockId block = {};
  WorkerId worker = {};
  OwnerId owner = {};
  StandingId standing = {};
  std::optional<AuditId> audit = {};
  TaskRange reported = {};
  int64_t end_task = 0;
  uint32_t witness_steps = 0;
  int64_t sequence = 0;  // Of the next report.
  LeaseState state = LeaseState::kActive;
  std::optional<int64_t> due_ms = {};  // When another worker may be given its tasks too.
  bool recalled = false;               // Its worker has been told to stop.
  CountedSum sum = {};
  int64_t findings = 0;  // The hits and witnesses that were stored under it.
  double working_seconds = 0;
  bool is_recheck = false;  // A third computation of confirmed tasks.
  double audit_credit = 0;
  bool uncleared = false;    // As its last report says.
  bool spared = false;       // It passed without an audit, though its owner was not trusted.
  bool by_stranger = false;  // As its owner is now.

  bool active() const { return state == LeaseState::kActive; }
  bool voided() const { return state == LeaseState::kVoid; }
  TaskRange remainder() const { return {reported.end, end_task}; }
};

// What only people read of a lease.
struct LeaseNotes {
  int64_t issued_at = 0;
  std::string note;
  v1::StageTimings timings;
};

class LeaseStore : public TableStore {
 public:
  using TableStore::TableStore;

  LeaseRow Load(LeaseId lease) const;
  LeaseNotes LoadNotes(LeaseId lease) const;
  // The latest row with this id.
  std::optional<LeaseRow> Find(const std::string& public_id) const;
  LeaseId Latest() const;

  std::vector<LeaseRow> ActiveOf(WorkerId worker) const;
  // Everyone's, if there is no owner.
  std::vector<LeaseId> ActiveOf(std::optional<OwnerId> owner) const;
  int64_t CountActive(CampaignId campaign) const;
  // When the oldest of those was issued, or 0.
  int64_t ActiveSince(CampaignId campaign) const;
  // These two leave audits aside.
  bool AnyUncleared(CampaignId campaign) const;
  std::optional<LeaseId> LowestActive(CampaignId campaign, BlockId block) const;
  // The active audit whose worker was heard longest ago.
  std::optional<LeaseId> QuietestAudit(CampaignId campaign) const;
  int64_t DeadlineMs(LeaseId lease) const;
  std::optional<LeaseId> LowestOfUnapproved(CampaignId campaign) const;
  // Why the campaign's work was last declined, or empty.
  std::string LastDecline(CampaignId campaign) const;
  std::vector<LeaseId> Lapsed(int64_t now_ms, int limit) const;
  std::vector<LeaseId> Overdue(int64_t now_ms, WorkerId except, int limit) const;

  // The ended leases of an audit that reported something and still count.
  std::vector<LeaseRow> PiecesOf(AuditId audit) const;
  std::vector<LeaseRow> ActivePiecesOf(AuditId audit) const;
  // Oldest first.
  std::vector<LeaseId> Within(const PendingVoid& pending, size_t limit) const;
  // The worker's last lease before this one that counted any start, or else its first.
  LeaseId LastFruitful(const LeaseRow& before) const;
  // Oldest first: those that are active, reported something or were declined.
  std::vector<LeaseId> Page(LeaseId after, std::optional<CampaignId> campaign, size_t limit) const;
  std::vector<LeaseId> OfCampaign(CampaignId campaign) const;

  // A new active row with nothing reported, from the end of what `lease` has. It is a first row if
  // `lease` has no id.
  LeaseRow Open(const LeaseRow& lease, int64_t issued_at, int64_t deadline_ms);
  // Adds one report to the row, and renews it.
  LeaseRow Advance(LeaseRow lease, const v1::Progress& progress, int64_t deadline_ms);
  void Renew(LeaseId lease, int64_t deadline_ms);
  void MarkRecalled(LeaseId lease);
  void SetWitnessSteps(LeaseId lease, uint32_t steps);
  void SetAuditCredit(LeaseId lease, double work);
  void AddFindings(LeaseId origin, int64_t findings);
  void Close(const LeaseRow& lease, LeaseEnding ending, const std::string& note,
             int64_t avoided_until_ms);
  void Void(const LeaseRow& lease, const std::string& reason);

  // The leases up to this one were accepted by a release that checked less.
  std::optional<LeaseId> PendingReview() const;
  void FinishReview();
};

}  // namespace hailstone
