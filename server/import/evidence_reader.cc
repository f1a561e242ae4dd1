// Reads the tables of server/ledger/evidence_tables.cc.
#include "server/import/evidence_reader.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "common/text.h"
#include "server/import/manifest_reader.h"

namespace hailstone::importing {
namespace {

template <typename State>
State StateIn(const EvidenceTable& row) {
  const auto& names = StateTable<State>::kNames;
  const auto found = std::ranges::find(names, row.Text("state"));
  if (found == names.end()) row.RejectRow(Quoted(row.Text("state")) + " is no state");
  return static_cast<State>(found - names.begin());
}

ExportedAttempt AttemptIn(const EvidenceTable& row) {
  ExportedAttempt attempt;
  attempt.id = row.Int("attempt");
  attempt.findings_under = row.Int("findings_under");
  attempt.tasks = {row.Int("first_task"), row.Int("end_task")};
  attempt.witness_steps = row.Uint32("witness_steps");
  attempt.voided = StateIn<LeaseState>(row) == LeaseState::kVoid;
  if (row.Has("audit")) attempt.audit = row.Int("audit");
  attempt.sum = {static_cast<uint64_t>(row.Number("count", UINT64_MAX)),
                 static_cast<uint64_t>(row.Number("checksum", UINT64_MAX))};
  attempt.owner = Printable(row.Text("owner"));
  attempt.device.set_model(Printable(row.Text("device")));
  attempt.device.set_vendor(Printable(row.Text("vendor")));
  attempt.device.set_driver(Printable(row.Text("driver")));
  attempt.program_version = Printable(row.Text("program_version"));
  absl::Time issued;
  if (!absl::ParseTime(absl::RFC3339_sec, std::string(row.Text("issued")), &issued, nullptr)) {
    row.RejectRow(Quoted(row.Text("issued")) + " is no time");
  }
  attempt.issued_at = absl::ToUnixSeconds(issued);
  if (row.Has("findings")) attempt.findings = row.Int("findings");
  return attempt;
}

class TableReader {
 public:
  TableReader(const EvidenceFiles& files, ExportedEvidence& evidence,
              const std::set<int64_t>& blocks_left_out)
      : files_(files), evidence_(evidence) {
    for (const int64_t id : blocks_left_out) blocks_[id] = nullptr;
    for (ExportedSearch& search : evidence.searches) {
      searches_[search.id] = &search;
      for (ExportedBlock& block : search.blocks) blocks_[block.id] = &block;
    }
  }

  void ReadCoverage() {
    for (EvidenceTable row(files_, "coverage.csv"); row.Next();) {
      const auto block = blocks_.find(row.Int("block"));
      if (block == blocks_.end()) row.RejectRow("its block has no plan");
      ExportedSpan span{.tasks = {row.Int("first_task"), row.Int("end_task")},
                        .state = StateIn<SpanState>(row)};
      if (span.done()) span.attempt = row.Int("attempt");
      if (block->second != nullptr) block->second->spans.push_back(span);
    }
  }

  void ReadAttempts() {
    for (EvidenceTable row(files_, "attempts.csv"); row.Next();) {
      const ExportedAttempt attempt = AttemptIn(row);
      if (!attempts_.insert(attempt.id).second) row.RejectRow("it repeats an attempt");
      // A block that was revised keeps its attempts, and its plan is not exported.
      const auto block = blocks_.find(row.Int("block"));
      if (block != blocks_.end() && block->second != nullptr) {
        block->second->attempts[attempt.id] = attempt;
      }
    }
  }

  void ReadAudits() {
    for (EvidenceTable row(files_, "audits.csv"); row.Next();) {
      const int64_t target = KnownAttempt(row);
      if (StateIn<AuditState>(row) != AuditState::kAgreed) continue;
      int64_t& latest = evidence_.agreed_audits[target];
      latest = std::max(latest, row.Int("audit"));
    }
  }

  void ReadHits() {
    for (EvidenceTable row(files_, "hits.csv"); row.Next();) {
      const auto search = searches_.find(row.Int("campaign"));
      if (search == searches_.end()) row.RejectRow("the manifest lacks its campaign");
      HitRow hit{.n = row.Number("n", kStartLimit - 1), .delays = std::nullopt};
      if (!row.Text("delay").empty()) {
        hit.delays = {.standard = row.Uint32("delay"), .shortcut = row.Uint32("shortcut_delay")};
      }
      evidence_.findings[KnownAttempt(row)].hits.push_back(hit);
      search->second->hits.push_back(hit);
    }
  }

  void ReadWitnesses() {
    for (EvidenceTable row(files_, "witnesses.csv"); row.Next();) {
      evidence_.findings[KnownAttempt(row)].witnesses.push_back(row.Number("n", kStartLimit - 1));
    }
  }

 private:
  int64_t KnownAttempt(const EvidenceTable& row) const {
    const int64_t attempt = row.Int("attempt");
    if (!attempts_.contains(attempt)) row.RejectRow("attempts.csv lacks its attempt");
    return attempt;
  }

  const EvidenceFiles& files_;
  ExportedEvidence& evidence_;
  std::map<int64_t, ExportedSearch*> searches_;
  std::map<int64_t, ExportedBlock*> blocks_;  // Null for those of chosen tasks.
  std::set<int64_t> attempts_;
};

template <typename Row, typename Key = std::identity>
void SortWithoutRepeats(std::vector<Row>& rows, Key key = {}) {
  std::ranges::sort(rows, {}, key);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
}

// Rows may have been sorted otherwise since, which changes nothing that they say.
void PutInOrder(ExportedEvidence& evidence) {
  for (auto& [attempt, findings] : evidence.findings) {
    SortWithoutRepeats(findings.hits, &HitRow::n);
    SortWithoutRepeats(findings.witnesses);
  }
  for (ExportedSearch& search : evidence.searches) {
    SortWithoutRepeats(search.hits, &HitRow::n);
    std::ranges::sort(search.blocks, {}, [](const ExportedBlock& one) { return one.plan().lo; });
    for (ExportedBlock& block : search.blocks) {
      std::ranges::sort(block.spans, {}, [](const ExportedSpan& one) { return one.tasks.first; });
    }
  }
}

}  // namespace

ExportedEvidence ReadEvidence(const std::filesystem::path& folder) {
  const EvidenceFiles files = ReadEvidenceFiles(folder);
  ExportedEvidence evidence;
  evidence.digest = files.digest;
  evidence.searches = ReadManifest(files);
  const std::set<int64_t> blocks_left_out = ReadPlans(files, evidence.searches);
  TableReader tables(files, evidence, blocks_left_out);
  tables.ReadCoverage();
  tables.ReadAttempts();
  tables.ReadAudits();
  tables.ReadHits();
  tables.ReadWitnesses();
  PutInOrder(evidence);
  return evidence;
}

}  // namespace hailstone::importing
