#include "server/export/evidence_export.h"

#include <fstream>
#include <string_view>

#include "absl/strings/str_split.h"
#include "os/files.h"
#include "os/temporary.h"
#include "server/export/evidence_format.h"
#include "server/ledger/evidence_tables.h"

namespace hailstone {

// Defined by hailstone_embed.
std::string_view CheckerFile(std::string_view name);

namespace {

std::vector<CampaignId> ChooseExported(const Ledger& ledger, int64_t campaign) {
  if (campaign == 0) {
    std::vector<CampaignId> all = ledger.searches.All();
    if (!all.empty()) return all;
    throw Failure(absl::InvalidArgumentError("the ledger holds no Collatz campaign to export"));
  }
  const SearchRow search = ledger.searches.Load({campaign});
  std::vector<CampaignId> chosen = ledger.campaigns.StagesOf(search.id);
  chosen.insert(chosen.begin(), search.id);
  if (search.basis.campaign) chosen.insert(chosen.begin(), *search.basis.campaign);
  return chosen;
}

void WriteCsvRow(const std::vector<std::string>& cells, std::ostream& out) {
  for (size_t i = 0; i < cells.size(); ++i) {
    out << EvidenceField(cells[i]) << (i + 1 < cells.size() ? ',' : '\n');
  }
}

// A temporary folder on the file system that the files must reach, so that an export that fails or
// is interrupted leaves nothing.
std::unique_ptr<os::Temporary> DraftFor(std::filesystem::path folder) {
  os::RemoveAbandonedTemporaries(folder);
  if (std::error_code error;
      os::Exists(folder) && !(is_directory(folder, error) && is_empty(folder, error))) {
    throw Failure(
        absl::InvalidArgumentError(folder.string() + " is in use: name a new or empty folder"));
  }
  while (!os::Exists(folder) && folder != os::FolderOf(folder)) folder = os::FolderOf(folder);
  return OrFail(os::Temporary::FolderIn(folder));
}

ExportSummary WriteEvidence(const Ledger& ledger, const std::vector<CampaignId>& campaigns,
                            const std::filesystem::path& folder) {
  ExportSummary summary{.campaigns = std::ssize(campaigns)};
  const std::unique_ptr<os::Temporary> draft = DraftFor(folder);
  std::vector<std::string> names;
  const auto write = [&](const std::string& name, const auto& fill) {
    std::ofstream out(draft->path() / names.emplace_back(name), std::ios::binary);
    if (out) fill(out);
    out.close();
    if (!out) throw Failure(os::FileError("write", folder / name));
  };
  for (const ExportedTable& table : ExportedTable::All()) {
    write(table.file, [&](std::ostream& out) {
      const int64_t rows =
          table.ForEachRow(ledger, campaigns, [&](const auto& cells) { WriteCsvRow(cells, out); });
      if (std::string_view(table.file) == "witnesses.csv") summary.witnesses = rows;
    });
  }
  write("plans.jsonl", [&](std::ostream& out) {
    for (const CampaignId campaign : campaigns) {
      for (const BlockId block : ledger.coverage.BlocksAbove(campaign, 0)) {
        out << PlanJson(ledger, block) << '\n';
        ++summary.blocks;
      }
    }
  });
  const std::vector<std::string> checker = absl::StrSplit(HAILSTONE_CHECKER_FILES, ',');
  for (const std::string& file : checker) {
    write(file, [&](std::ostream& out) { out << CheckerFile(file); });
  }
  // Last, so that an export that was killed cannot pass for a whole one.
  write("manifest.json",
        [&](std::ostream& out) { out << ManifestJson(ledger, campaigns) << '\n'; });
  summary.digest = DigestOfEvidence(draft->path());
  std::error_code error;
  create_directories(folder, error);
  for (const std::string& name : names) {
    if (!error) rename(draft->path() / name, folder / name, error);
  }
  if (error) throw Failure(os::FileError("write", folder, error.value()));
  return summary;
}

}  // namespace

absl::StatusOr<ExportSummary> ExportEvidence(const std::filesystem::path& ledger, int64_t campaign,
                                             const std::filesystem::path& folder) {
  return Catching([&]() -> absl::StatusOr<ExportSummary> {
    Ledger source(ledger, AccessMode::kRead);
    ExportSummary summary;
    RETURN_IF_ERROR(source.transactions.Run(/*writes=*/false, [&] {
      summary = WriteEvidence(source, ChooseExported(source, campaign), folder);
    }));
    return summary;
  });
}

}  // namespace hailstone
