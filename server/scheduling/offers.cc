#include "server/scheduling/offers.h"

#include <array>
#include <map>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "server/campaigns.h"
#include "server/fleet.h"

namespace hailstone::offers {
namespace {

// How far down the audit queue one request looks.
constexpr int kAuditsConsidered = 32;
// An audit waits this many lease lengths for a device of another vendor.
constexpr int64_t kLeasesToWaitForVendor = 5;

// Tasks that an owner has just failed to finish go to another owner, if there is one; otherwise
// taking and dropping them in turn would hold the frontier for ever.
class Shunning {
 public:
  Shunning(Context& context, const CampaignRow& campaign, const WorkerRow& worker)
      : context_(context), campaign_(campaign), worker_(worker) {}

  bool Applies(int64_t last_owner, int64_t until_ms, int64_t audited_owner = 0) {
    if (last_owner != worker_.owner || until_ms <= context_.clock.now_ms()) return false;
    const auto [entry, fresh] = has_rival_.try_emplace(audited_owner);
    if (fresh)
      entry->second = fleet::HasWorkerFor(context_, campaign_.kind, {worker_.owner, audited_owner});
    return entry->second;
  }

 private:
  Context& context_;
  const CampaignRow& campaign_;
  const WorkerRow& worker_;
  std::map<int64_t, bool> has_rival_;
};

std::optional<Offer> FindOpenSpan(Context& context, const CampaignRow& campaign,
                                  const WorkerRow& worker, const std::set<std::string>& held) {
  Shunning shunning(context, campaign, worker);
  for (const int64_t for_worker : {worker.id, int64_t{0}}) {
    Cursor row = context.db.Query(
        "SELECT b.id, b.position, s.first_task, s.end_task, l.public_id, l.owner, l.deadline_ms "
        "FROM blocks b INDEXED BY unsearched_blocks "
        "CROSS JOIN spans s INDEXED BY open_spans ON s.block = b.id AND s.state = 'open' "
        "LEFT JOIN leases l ON l.id = s.lease "
        "WHERE b.campaign = ? AND b.for_worker = ? AND tasks_unreported > 0 AND NOT superseded "
        "ORDER BY b.position, b.id, s.first_task",
        {campaign.id, for_worker});
    while (row.Next()) {
      const Offer offer{row.Int(), row.Wide(), {row.Int(), row.Int()}};
      if (const std::string last_lease = row.Text();
          !last_lease.empty() && held.contains(last_lease))
        continue;
      const int64_t last_owner = row.Int();
      if (for_worker != 0 || !shunning.Applies(last_owner, row.Int())) return offer;
    }
  }
  return std::nullopt;
}

struct QueuedAudit {
  Offer offer;
  int64_t owner = 0;
  std::string vendor;
  int64_t queued_ms = 0;
  int64_t last_owner = 0;
  int64_t shunned_until_ms = 0;
};

// The first audits that this owner may do: not of its own work, nor a tie-break of its own answer.
std::vector<QueuedAudit> AuditsFor(Context& context, int64_t campaign, int64_t owner) {
  const auto query = [](const char* rows) {
    return absl::StrCat(
        "SELECT q.block, q.position, q.first_task, q.end_task, q.audit, q.id, q.owner, q.vendor, "
        "q.queued_ms, l.owner, l.deadline_ms FROM (SELECT * FROM audit_queue WHERE campaign = ?1 ",
        rows, " LIMIT ", kAuditsConsidered,
        ") q LEFT JOIN leases l ON l.id = q.last_lease WHERE q.owner <> ?2 AND NOT EXISTS ("
        "SELECT 1 FROM audits this CROSS JOIN audits earlier ON earlier.target = this.target "
        "CROSS JOIN leases e ON e.audit = earlier.id WHERE this.id = q.audit "
        "AND earlier.state = 'disputed' AND e.owner = ?2 "
        "AND max(e.first_task, q.first_task) < min(e.next_task, q.end_task))");
  };
  // The lowest may all be this owner's own, a million of them; the other two step over those.
  static const std::array<std::string, 3> kQueries = {
      query("ORDER BY position, first_task"),
      query("AND owner > ?2 ORDER BY owner, position, first_task"),
      query("AND owner < ?2 ORDER BY owner, position, first_task")};
  std::vector<QueuedAudit> found;
  for (const std::string& sql : kQueries) {
    for (Cursor row = context.db.Query(sql, {campaign, owner}); row.Next();) {
      found.push_back({{row.Int(), row.Wide(), {row.Int(), row.Int()}, row.Int(), row.Int()},
                       row.Int(),
                       row.Text(),
                       row.Int(),
                       row.Int(),
                       row.Int()});
    }
    if (!found.empty()) break;
  }
  return found;
}

std::optional<Offer> FindAudit(Context& context, const CampaignRow& campaign,
                               const WorkerRow& worker) {
  Shunning shunning(context, campaign, worker);
  std::map<int64_t, bool> other_vendor_for;
  const auto awaits_other_vendor = [&](const QueuedAudit& audit) {
    const int64_t waited_ms = context.clock.now_ms() - audit.queued_ms;
    if (audit.vendor != worker.vendor ||
        waited_ms >= kLeasesToWaitForVendor * context.policy.lease_target_ms) {
      return false;
    }
    const auto [entry, fresh] = other_vendor_for.try_emplace(audit.owner);
    if (fresh)
      entry->second = fleet::HasWorkerFor(context, campaign.kind,
                                          {.owner = audit.owner, .vendor = audit.vendor});
    return entry->second;
  };
  for (const QueuedAudit& audit : AuditsFor(context, campaign.id, worker.owner)) {
    if (!shunning.Applies(audit.last_owner, audit.shunned_until_ms, audit.owner) &&
        !awaits_other_vendor(audit)) {
      return audit.offer;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Offer> Find(Context& context, const CampaignRow& campaign, const WorkerRow& worker,
                          const std::set<std::string>& held) {
  const std::optional<Offer> audit = FindAudit(context, campaign, worker);
  if (campaign.state != "running") return audit;
  const std::optional<Offer> span = FindOpenSpan(context, campaign, worker, held);
  if (span && audit) {
    const bool span_is_lower =
        std::tie(span->position, span->tasks.first) < std::tie(audit->position, audit->tasks.first);
    return span_is_lower ? span : audit;
  }
  if (span || audit) return span ? span : audit;
  if (!campaigns::PlannerOf(context, campaign).OpenBlock(campaign, worker)) return std::nullopt;
  return FindOpenSpan(context, campaign, worker, held);
}

bool MayInherit(Context& context, const CampaignRow& campaign, const WorkerRow& worker) {
  return context.db.Exists(
             "SELECT 1 FROM blocks WHERE campaign = ? AND for_worker = 0 AND tasks_unreported > 0 "
             "AND NOT superseded",
             {campaign.id}) ||
         context.db.Exists(
             "SELECT 1 FROM leases l INDEXED BY active_by_block JOIN audits a ON a.id = l.audit "
             "JOIN leases target ON target.id = a.target WHERE l.campaign = ? "
             "AND l.state = 'active' AND a.state = 'open' AND target.owner <> ?",
             {campaign.id, worker.owner}) ||
         !AuditsFor(context, campaign.id, worker.owner).empty();
}

}  // namespace hailstone::offers
