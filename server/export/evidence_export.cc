#include "server/export/evidence_export.h"

#include <algorithm>
#include <ostream>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "common/text.h"
#include "server/export/evidence_folder.h"
#include "server/export/evidence_json.h"
#include "server/ledger/schema.h"

namespace hailstone {

// Defined by hailstone_embed.
std::string_view CheckerFile(std::string_view name);

namespace {

struct EvidenceTable {
  const char* file;
  std::string_view header;
  const char* query;  // CHOSEN stands for the campaigns' ids.
};

// Lease ids, block keys and workers' host names stay out.
constexpr EvidenceTable kEvidenceTables[] = {
    {"coverage.csv", "block,first_task,end_task,state,attempt",
     "SELECT block, first_task, end_task, state, lease FROM v_coverage WHERE campaign IN (CHOSEN) "
     "ORDER BY block, first_task"},
    {"attempts.csv",
     "attempt,findings_under,block,first_task,end_task,witness_steps,state,audit,count,checksum,"
     "owner,device,vendor,driver,program_version,issued",
     "SELECT l.id, coalesce(l.origin, l.id), l.block, l.first_task, l.next_task, l.terms, l.state, "
     "l.audit, printf('%u', l.count), printf('%u', l.checksum), a.owner, a.device, a.vendor, "
     "a.driver, a.program_version, strftime('%Y-%m-%dT%H:%M:%SZ', a.issued) "
     "FROM leases l JOIN v_attempts a ON a.lease = l.id WHERE l.campaign IN (CHOSEN) ORDER BY "
     "l.id"},
    {"audits.csv", "audit,attempt,state",
     "SELECT a.id, a.target, a.state FROM audits a JOIN leases l ON l.id = a.target "
     "WHERE l.campaign IN (CHOSEN) ORDER BY a.id"},
    {"hits.csv", "campaign,n,delay,shortcut_delay,attempt",
     "SELECT campaign, ltrim(n, '0'), delay, shortcut_delay, lease FROM hits "
     "WHERE campaign IN (CHOSEN) ORDER BY campaign, hits.n, lease"},
    {"witnesses.csv", "attempt,n",
     "SELECT w.lease, ltrim(w.n, '0') FROM witnesses w JOIN leases l ON l.id = w.lease "
     "WHERE l.campaign IN (CHOSEN) ORDER BY w.lease, w.n"},
};

void WriteEvidenceTable(Database& db, const EvidenceTable& table, const std::string& query,
                        std::ostream& out) {
  const auto commas = std::ranges::count(table.header, ',');
  out << table.header << '\n';
  for (Cursor row = db.Query(query); row.Next();) {
    for (int i = 0; i <= commas; ++i) out << CsvField(row.Text()) << (i < commas ? ',' : '\n');
  }
}

std::vector<int64_t> ChooseExported(Database& db, int64_t campaign) {
  std::vector<int64_t> ids = db.Ints(
      "SELECT campaign FROM collatz_campaigns WHERE ?1 IN (0, campaign) OR campaign = "
      "(SELECT basis_campaign FROM collatz_campaigns WHERE campaign = ?1) ORDER BY campaign",
      {campaign});
  if (!ids.empty()) return ids;
  throw Failure(absl::InvalidArgumentError(
      campaign == 0 ? "the ledger holds no Collatz campaign to export"
                    : absl::StrCat("there is no Collatz campaign ", campaign)));
}

}  // namespace

absl::StatusOr<ExportSummary> ExportEvidence(const std::filesystem::path& ledger, int64_t campaign,
                                             const std::filesystem::path& folder) {
  return Catching([&]() -> absl::StatusOr<ExportSummary> {
    const auto db = OpenLedger(ledger, AccessMode::kRead);
    db->Run("BEGIN");
    const std::vector<int64_t> campaigns = ChooseExported(*db, campaign);
    const auto narrowed = [ids = absl::StrJoin(campaigns, ",")](const char* query) {
      return absl::StrReplaceAll(query, {{"CHOSEN", ids}});
    };
    const std::vector<int64_t> blocks =
        db->Ints(narrowed("SELECT id FROM blocks WHERE campaign IN (CHOSEN) AND NOT superseded "
                          "ORDER BY campaign, position"));

    EvidenceFolder evidence(folder);
    for (const EvidenceTable& table : kEvidenceTables) {
      evidence.Write(table.file, [&](std::ostream& out) {
        WriteEvidenceTable(*db, table, narrowed(table.query), out);
      });
    }
    evidence.Write("plans.jsonl", [&](std::ostream& out) {
      for (const int64_t block : blocks) out << PlanJson(*db, block) << '\n';
    });
    evidence.Write("check_evidence.py",
                   [](std::ostream& out) { out << CheckerFile("check_evidence.py"); });
    // Last, so that an export that was killed cannot pass for a whole one.
    evidence.Write("manifest.json",
                   [&](std::ostream& out) { out << ManifestJson(*db, campaigns) << '\n'; });
    evidence.Keep();
    return ExportSummary{
        .campaigns = std::ssize(campaigns),
        .blocks = std::ssize(blocks),
        .witnesses = db->Int(narrowed("SELECT count(*) FROM witnesses w JOIN leases l "
                                      "ON l.id = w.lease WHERE l.campaign IN (CHOSEN)"))};
  });
}

}  // namespace hailstone
