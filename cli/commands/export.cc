#include "cli/campaigns.h"
#include "cli/connection.h"
#include "cli/logging.h"
#include "cli/output.h"
#include "server/export/evidence_export.h"

namespace hailstone::cli {
namespace {

absl::Status RunExport(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const int64_t campaign, ChosenCampaign(arguments));
  const std::filesystem::path folder = arguments.Text("DIR");
  if (folder.empty()) return arguments.Refuse("DIR", "the name is empty");
  ASSIGN_OR_RETURN(const LedgerSnapshot ledger, FetchLedger(arguments));
  ASSIGN_OR_RETURN(const ExportSummary summary, ExportEvidence(ledger.path, campaign, folder));
  Notice("check it with: python3 " + (folder / "check_evidence.py").string() + " " +
         folder.string());
  return PrintFields(arguments.format(), {{"folder", folder.string()},
                                          {"campaigns", summary.campaigns},
                                          {"blocks", summary.blocks},
                                          {"witnesses", summary.witnesses}});
}

}  // namespace

Command ExportCommand() {
  return {.name = "export",
          .summary = "Write the evidence for a search, with a script that checks it",
          .details =
              "It holds assumptions, plans, coverage, witnesses, audits and versions, and no\n"
              "secret. With --join it is made from a downloaded backup.",
          .examples = {"export evidence", "export evidence --campaign 2"},
          .options = ReadingOptions(),
          .positionals = {{.name = "DIR", .help = "A new or empty folder"}},
          .run = RunExport};
}

}  // namespace hailstone::cli
