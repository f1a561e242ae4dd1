#include "server/ledger/evidence_tables.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace hailstone {

std::span<const ExportedTable> ExportedTable::All() {
  static const std::vector<ExportedTable> kTables = {
      {"coverage.csv", "block,first_task,end_task,state,attempt",
       "SELECT block, first_task, end_task, state, lease FROM v_coverage "
       "WHERE campaign IN (CHOSEN) ORDER BY block, first_task"},
      {"attempts.csv",
       "attempt,findings_under,block,first_task,end_task,witness_steps,state,audit,count,"
       "checksum,owner,device,vendor,driver,program_version,issued,findings,run,untrusted_once",
       "SELECT l.id, coalesce(l.origin, l.id), l.block, l.first_task, l.next_task, "
       "l.witness_steps, l.state, l.audit, printf('%u', l.count), printf('%u', l.checksum), "
       "a.owner, a.device, a.vendor, a.driver, a.program_version, "
       "strftime('%Y-%m-%dT%H:%M:%SZ', a.issued), l.findings, substr(l.public_id, 1, 16), "
       "l.spared "
       "FROM leases l JOIN v_attempts a ON a.lease = l.id WHERE l.campaign IN (CHOSEN) "
       "AND l.block NOT IN (SELECT block FROM walk_blocks) ORDER BY l.id"},
      {"audits.csv", "audit,attempt,state",
       "SELECT a.id, a.target, a.state FROM audits a JOIN leases l ON l.id = a.target "
       "WHERE l.campaign IN (CHOSEN) AND l.block NOT IN (SELECT block FROM walk_blocks) "
       "ORDER BY a.id"},
      {"hits.csv", "campaign,n,delay,shortcut_delay,attempt",
       "SELECT campaign, ltrim(h.n, '0'), delay, shortcut_delay, lease FROM ("
       "SELECT campaign, n, delay, shortcut_delay, lease FROM hits UNION ALL "
       "SELECT campaign, n, delay, shortcut_delay, lease FROM unfiled_hits) h "
       "WHERE campaign IN (CHOSEN) ORDER BY campaign, h.n, lease"},
      {"witnesses.csv", "attempt,n",
       "SELECT w.lease, ltrim(w.n, '0') FROM witnesses w JOIN leases l ON l.id = w.lease "
       "WHERE l.campaign IN (CHOSEN) AND l.block NOT IN (SELECT block FROM walk_blocks) "
       "ORDER BY w.lease, w.n"},
  };
  return kTables;
}

int64_t ExportedTable::ForEachRow(
    const Ledger& ledger, const std::vector<CampaignId>& campaigns,
    const std::function<void(const std::vector<std::string>&)>& visit) const {
  std::string chosen;
  for (const CampaignId id : campaigns)
    absl::StrAppend(&chosen, chosen.empty() ? "" : ",", id.value);
  std::vector<std::string> cells = absl::StrSplit(columns, ',');
  visit(cells);
  int64_t rows = 0;
  for (Cursor row = ledger.db_->Query(absl::StrReplaceAll(query, {{"CHOSEN", chosen}})); row.Next();
       ++rows) {
    for (std::string& cell : cells) cell = row.Text();
    visit(cells);
  }
  return rows;
}

}  // namespace hailstone
