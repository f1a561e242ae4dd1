// verify, thin, export and import.
#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/coordinator/commands.h"
#include "cli/coordinator/connection.h"
#include "cli/exit.h"
#include "cli/logging.h"
#include "cli/output.h"
#include "common/census/curve_choice.h"
#include "common/humanize.h"
#include "common/presentation/campaign_text.h"
#include "common/presentation/status_fields.h"
#include "os/files.h"
#include "server/data_folder/folder_check.h"
#include "server/export/evidence_export.h"
#include "server/import/import.h"
#include "server/thin/thinning.h"
#include "server/verify/ledger_check.h"
#include "server/verify/walk_check.h"
#include "worker/collatz/whole_walk.h"

namespace hailstone::cli {
namespace {

struct VerifyOptions : GlobalOptions {
  Flag walk{this, "--walk", "Also repeat each census's whole backward walk, on a device"};
  JoinOptions join{this};
};

// Adds what it finds to the problems, and gives the forks that it took.
absl::StatusOr<uint64_t> RepeatWalksOnDevice(const std::string& device_choice,
                                             const std::filesystem::path& ledger,
                                             std::vector<std::string>& problems) {
  ExitWhenStopped();
  std::unique_ptr<opencl::Device> device;
  std::optional<collatz::Walker> walker;
  const auto walk = [&](int64_t campaign, const collatz::WalkPlan& plan,
                        const auto& found) -> absl::Status {
    if (device == nullptr) {
      ASSIGN_OR_RETURN(const auto devices, opencl::SelectDevices(device_choice));
      ASSIGN_OR_RETURN(device, opencl::Device::Open(devices.front()));
    }
    Notice(absl::StrCat("campaign ", campaign, ": repeating a walk of about ",
                        HumanCount(EstimateForks(plan.census)), " forks on ",
                        device->info().model));
    return opencl::Catching([&] {
      if (!walker) walker.emplace(*device, collatz::SavedTuning(device->info())).SelfTest();
      WalkWhole(
          *walker, plan, [] { return true; }, found);
    });
  };
  ASSIGN_OR_RETURN(problems, RepeatWalks(ledger, walk));
  return walker ? walker->forks_walked() : 0;
}

absl::Status RunVerify(const VerifyOptions& options) {
  ASSIGN_OR_RETURN(const LedgerSnapshot ledger, FetchLedger(options.join));
  ASSIGN_OR_RETURN(LedgerCheck check, CheckLedger(ledger.path));
  uint64_t forks = 0;
  if (*options.walk && check.problems.empty()) {
    ASSIGN_OR_RETURN(forks, RepeatWalksOnDevice(*options.device, ledger.path, check.problems));
  }
  Fields fields = {{"sound", check.problems.empty()},
                   {"blocks", check.rows.blocks},
                   {"spans", check.rows.spans},
                   {"hits", check.rows.hits},
                   {"witnesses", check.rows.witnesses}};
  if (*options.format == "json") {
    const auto named = [](const std::string& problem) { return Fields{{"problem", problem}}; };
    fields.emplace_back("problems", Cell::List(check.problems, named));
  } else if (*options.format == "csv") {
    fields.emplace_back("problems", absl::StrJoin(check.problems, ". "));
  } else {
    for (const std::string& problem : check.problems) fields.emplace_back("problem", problem);
  }
  if (*options.walk) fields.emplace_back("forks_repeated", forks);
  RETURN_IF_ERROR(PrintFields(*options.format, fields));
  if (check.problems.empty()) return absl::OkStatus();
  if (check.awaits_review) {
    Notice("an earlier version wrote this ledger: `serve` or `search` will redo any wrong attempt");
  }
  return absl::DataLossError("the ledger is not sound: " + check.problems.front());
}

absl::Status RunThin(const GlobalOptions& options) {
  ASSIGN_OR_RETURN(const std::filesystem::path root, options.DataFolder());
  const DataFolder folder{root};
  if (!os::Exists(folder.Ledger())) {
    return absl::NotFoundError("there is no ledger at " + folder.Ledger().string());
  }
  RETURN_IF_ERROR(PrepareDataFolder(folder, AccessMode::kWrite));
  ASSIGN_OR_RETURN(const ThinningSummary summary, ThinWitnesses(folder.Ledger()));
  return PrintFields(*options.format, {{"leases_thinned", summary.leases},
                                       {"witnesses_dropped", summary.witnesses_dropped}});
}

struct ExportOptions : GlobalOptions {
  ReadingOptions reading{this};
  Option<std::string> dir{this, Positional("DIR", "A new or empty folder")};
};

absl::Status RunExport(const ExportOptions& options) {
  const int64_t campaign = *options.reading.campaign;
  const std::filesystem::path folder = *options.dir;
  if (folder.empty()) return options.dir.Refuse("the name is empty");
  ASSIGN_OR_RETURN(const LedgerSnapshot ledger, FetchLedger(options.reading.join));
  ASSIGN_OR_RETURN(const ExportSummary summary, ExportEvidence(ledger.path, campaign, folder));
  Notice("check it with: python3 " + (folder / "check_evidence.py").string() + " " +
         folder.string());
  return PrintFields(*options.format, {{"folder", folder.string()},
                                       {"campaigns", summary.campaigns},
                                       {"blocks", summary.blocks},
                                       {"witnesses", summary.witnesses},
                                       {"digest", "sha256:" + summary.digest}});
}

struct ImportOptions : GlobalOptions {
  Flag trusted{this, "--trusted", "What the evidence has verified needs no audit here"};
  Option<std::string> dir{this, Positional("DIR", "What another ledger's `export` wrote")};
};

const char* NameOfOutcome(importing::Outcome outcome) {
  static constexpr std::array kNames = {"imported", "already imported", "already verified",
                                        "left out", "left out"};
  return kNames.at(static_cast<size_t>(outcome));
}

// `here` is null unless it has a campaign in this ledger.
Fields ImportRow(const importing::ImportedCampaign& imported, const v1::Campaign* here) {
  Fields row = {{"exported_campaign", imported.exported_id},
                {"outcome", NameOfOutcome(imported.outcome)}};
  if (!imported.job.has_collatz()) return row;
  row.insert(row.end(), {{"from", Cell::Wide(imported.job.collatz().from())},
                         {"to", Cell::Wide(imported.job.collatz().to())},
                         {"description", DescribeJob(imported.job)}});
  if (here == nullptr) return row;
  row.emplace_back("campaign", here->id());
  return std::move(row) +
         Only(CampaignFields(*here), {"searched_to", "verified_to", "pending_audits"});
}

void ExplainImport(const importing::ImportedCampaign& imported, const v1::Campaign* here) {
  using enum importing::Outcome;
  if (imported.outcome == kChosenTasks || imported.outcome == kNoWork) {
    Notice(absl::StrCat(
        "campaign ", imported.exported_id, " of the evidence is left out, since ",
        imported.outcome == kNoWork ? "it has no work yet" : "its chosen tasks settle no range"));
  }
  if (imported.is_untrusted_repeat) {
    Notice(absl::StrCat("campaign ", imported.exported_id,
                        " of the evidence is another run of campaign ", imported.campaign_id,
                        ", and agrees: import it with --trusted to count it as computed twice"));
  }
  if (imported.outcome != kImported || here == nullptr) return;
  // Its frontier says nothing of what it assumes, or of a gap below it.
  if (const std::string basis = DescribeBasis(*here); !basis.empty()) {
    Notice(absl::StrCat("campaign ", here->id(), " ", basis));
  }
  if (here->pending_audits() > 0) {
    Notice(absl::StrCat("campaign ", here->id(), " is verified once this fleet has audited it"));
  }
  if (here->state() == "running") {
    Notice(absl::StrCat("campaign ", here->id(), " is unfinished, and goes on in this fleet"));
  }
}

absl::Status RunImport(const ImportOptions& options) {
  if (options.dir->empty()) return options.dir.Refuse("the name is empty");
  ASSIGN_OR_RETURN(const std::filesystem::path root, options.DataFolder());
  ASSIGN_OR_RETURN(const auto summary,
                   importing::ImportEvidence(*options.dir, *options.trusted, {root}));
  const auto& all = summary.status.campaigns();

  FieldWriter table(*options.format, "import",
                    {"exported_campaign", "outcome", "campaign", "from", "to", "searched_to",
                     "verified_to", "pending_audits", "description"},
                    {"outcome", "campaign", "pending_audits", "description"});
  for (const importing::ImportedCampaign& imported : summary.campaigns) {
    const auto found = std::find_if(all.begin(), all.end(), [&](const v1::Campaign& one) {
      return std::cmp_equal(one.id(), imported.campaign_id);
    });
    const v1::Campaign* here = found == all.end() ? nullptr : &*found;
    ExplainImport(imported, here);
    table.Row(ImportRow(imported, here));
  }
  const auto& frontiers = summary.status.frontiers();
  RETURN_IF_ERROR(table.Finish({{"digest", "sha256:" + summary.digest},
                                {"trusted", *options.trusted},
                                {"frontiers", Cell::List(frontiers, FrontierFields)}}));
  for (const v1::Frontier& frontier : frontiers) Notice(DescribeFrontier(frontier));
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> EvidenceCommands() {
  return {
      {.name = "verify",
       .summary = "Check a ledger's coverage, records and witnesses",
       .details = "Exits with 1 if anything is wrong. With --join it checks a downloaded backup.",
       .examples = {"verify", "verify --data /var/lib/hailstone", "verify --walk"},
       .run = RunVerify,
       .takes_device = true},
      {.name = "thin",
       .summary = "Drop for good the witnesses that verified work has in excess",
       .details =
           "Short leases leave up to 240 times as many as long ones. What stays can still be\n"
           "checked. The ledger reuses the room, and a backup leaves it out. It works on\n"
           "--data, even while serving.",
       .examples = {"thin", "thin --data /var/lib/hailstone"},
       .run = RunThin},
      {.name = "export",
       .summary = "Write the evidence for a search, with a script that checks it",
       .details = "It holds assumptions, plans, coverage, witnesses, audits and versions, and no\n"
                  "secret. With --join it is made from a downloaded backup.",
       .examples = {"export evidence", "export evidence --campaign 2"},
       .run = RunExport},
      {.name = "import",
       .summary = "Check another ledger's export, and add its work to this one",
       .details =
           "This fleet audits all of it, unless it is --trusted. A folder that is damaged, or\n"
           "that disagrees with the ledger, changes nothing. It works on --data, even while\n"
           "serving, and runs nothing that is in the folder.",
       .examples = {"import evidence", "import evidence --trusted"},
       .run = RunImport}};
}

}  // namespace hailstone::cli
