#include "server/trust/rechecks.h"

namespace hailstone::rechecks {
namespace {

// A trusted device that comes back after a month is not to spend three days on these.
constexpr size_t kMostInLine = 64;

}  // namespace

void Consider(Context& context, const LeaseRow& confirmed) {
  if (context.RandomShare() >= context.policy.recheck_share) return;
  std::deque<Recheck>& line = context.rechecks[confirmed.campaign];
  if (line.size() == kMostInLine) line.pop_front();
  line.push_back({confirmed.id, confirmed.reported});
}

std::optional<Recheck> Next(Context& context, CampaignId campaign) {
  const Ledger& ledger = context.ledger;
  for (std::deque<Recheck>& line = context.rechecks[campaign]; !line.empty(); line.pop_front()) {
    // The call that confirmed it may have been undone.
    if (!ledger.audits.Has(line.front().lease, AuditState::kAgreed)) continue;
    const LeaseRow lease = ledger.leases.Load(line.front().lease);
    if (ledger.coverage.Holds(lease, SpanState::kConfirmed) &&
        !ledger.coverage.Load(lease.block).superseded) {
      return line.front();
    }
  }
  return std::nullopt;
}

void Dequeue(Context& context, CampaignId campaign, int64_t end_task) {
  std::deque<Recheck>& line = context.rechecks[campaign];
  line.front().tasks.first = end_task;
  if (line.front().tasks.empty()) line.pop_front();
}

}  // namespace hailstone::rechecks
