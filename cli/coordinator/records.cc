#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "cli/coordinator/campaigns.h"
#include "cli/coordinator/commands.h"
#include "cli/coordinator/record_printer.h"
#include "cli/logging.h"
#include "common/campaign/campaign_text.h"
#include "common/collatz/comparison.h"
#include "common/collatz/published.h"
#include "common/questions/questions.h"

namespace hailstone::cli {
namespace {

struct RecordsOptions : GlobalOptions {
  ReadingOptions reading{this};
};

struct HeldRecord {
  collatz::Stair stair;
  v1::Record record;
  uint64_t campaign_id = 0;
};

// The record searches of one step convention, taken together.
struct HeldRecords {
  collatz::Staircase published;
  std::vector<HeldRecord> rows;  // Ascending.
  std::vector<collatz::Interval> searched;
  std::vector<collatz::Interval> verified;
};

Uint128 WideOrZero(const std::string& digits) { return FromDecimal(digits).value_or(0); }

TableWriter RecordsTable(const std::string& format, const collatz::Question& question) {
  std::vector<Column> columns = AnswerColumns(question);
  columns.insert(columns.end(), {"finder", "date", "campaign", "published"});
  // A table says it beside the status.
  if (format != "table") columns.emplace_back("awaits");
  return {format, "records", columns};
}

std::vector<Cell> RecordsRow(const std::string& format, const collatz::Question& question,
                             const v1::Record& record, uint64_t campaign_id, Cell published) {
  std::vector<Cell> cells = AnswerCells(question, record);
  cells.insert(cells.end(),
               {record.finder(), Cell::Time(record.found_at()), campaign_id, std::move(published)});
  if (format != "table") cells.push_back(record.awaits().empty() ? Cell() : Cell(record.awaits()));
  return cells;
}

// Every record search in standard steps, or else in shortcut steps, or else the newest listing.
std::vector<v1::Campaign> ChooseCampaigns(const v1::StatusResponse& status) {
  std::map<std::pair<int, int64_t>, std::vector<v1::Campaign>> choices;
  for (const v1::Campaign& campaign : status.campaigns()) {
    if (IsRecordSearch(campaign)) {
      choices[{0, campaign.job().collatz().steps()}].push_back(campaign);
    } else if (campaign.has_collatz()) {
      choices[{1, -static_cast<int64_t>(campaign.id())}].push_back(campaign);
    }
  }
  if (choices.size() > 1)
    Notice("other campaigns ask other questions: see them with --campaign ID");
  return choices.empty() ? std::vector<v1::Campaign>() : choices.begin()->second;
}

absl::StatusOr<HeldRecords> CollectRecords(const Reading& reading,
                                           const collatz::Question& question,
                                           const std::vector<v1::Campaign>& campaigns) {
  const collatz::Steps steps = question.scope().steps;
  HeldRecords held;
  held.published = collatz::PublishedRecords(steps);
  std::map<Uint128, HeldRecord> by_start;
  for (const v1::Campaign& campaign : campaigns) {
    const v1::CollatzProgress& progress = campaign.collatz();
    held.searched.push_back({WideOrZero(progress.from()), WideOrZero(progress.searched_to())});
    const Uint128 certain_to = std::min(WideOrZero(progress.verified_to()),
                                        FromDecimal(progress.refuted_by()).value_or(kStartLimit));
    if (const Uint128 from = WideOrZero(progress.from()); certain_to >= from) {
      held.verified.push_back({from, certain_to});
    }
    v1::RecordsRequest request;
    request.set_campaign_id(campaign.id());
    RETURN_IF_ERROR(ForEachRecordPage(*reading.api, request, [&](const v1::RecordsResponse& page) {
      for (const v1::Record& record : page.records()) {
        const Uint128 n = WideOrZero(record.n());
        if (by_start[n].record.status() == "verified") continue;
        const collatz::Delays delays{record.delay(), record.shortcut_delay()};
        by_start[n] = {{n, delays.In(steps)}, record, campaign.id()};
      }
      return absl::OkStatus();
    }));
  }
  // The first coordinators did not hold one campaign's records against another's.
  std::optional<collatz::Stair> best;
  for (const auto& [n, row] : by_start) {
    if (row.record.status() != "unresolved") {
      if (best && question.Beats(*best, row.stair)) continue;
      best = row.stair;
    }
    held.rows.push_back(row);
  }
  return held;
}

absl::Status PrintCompared(const std::string& format, const collatz::Question& question,
                           const HeldRecords& held) {
  const collatz::Comparison comparison(held.published, held.searched);
  TableWriter table = RecordsTable(format, question);
  std::vector<collatz::Stair> found;
  std::map<std::string, size_t> verdicts;
  for (const HeldRecord& row : held.rows) {
    const std::string verdict = comparison.Judge(row.stair);
    ++verdicts[verdict];
    found.push_back(row.stair);
    table.Row(RecordsRow(format, question, row.record, row.campaign_id, verdict));
  }
  RETURN_IF_ERROR(table.Flush());
  std::vector<Fields> missing;
  for (const collatz::Stair& stair : comparison.Missing(found)) {
    Warn(absl::StrCat("the published record ", ToDecimal(stair.n), " (delay ", stair.delay,
                      ") is missing from the searched range"));
    missing.push_back({{"n", Cell::Wide(stair.n)}, {"delay", stair.delay}});
  }
  RETURN_IF_ERROR(table.Finish({{"missing", Cell::List(missing)}}));
  if (held.searched.empty()) return absl::OkStatus();
  const bool agrees = missing.empty() && verdicts["differs"] == 0;
  (agrees ? Notice : Warn)(absl::StrCat(
      "the ledger ", agrees ? "agrees with" : "differs from",
      " the published table: ", verdicts["agrees"], " records are in both",
      agrees ? ""
             : absl::StrCat(", ", verdicts["differs"], " only here and ", missing.size(),
                            " only there"),
      verdicts["beyond"] == 0 ? ""
                              : absl::StrCat("; ", verdicts["beyond"], " lie past its end at ",
                                             CompactNumber(ToDecimal(held.published.frontier)))));
  return absl::OkStatus();
}

// A term's index is only known if every record below it is.
absl::Status PrintBFile(const RecordsOptions& options, const HeldRecords& held) {
  const collatz::Interval run = collatz::LeadingRun(held.verified);
  if (run.lo > held.published.frontier) {
    return options.format.Refuse("a b-file cannot number the records above a gap");
  }
  size_t index = collatz::Below(held.published, run.lo).stairs.size();
  std::string lines;
  for (const HeldRecord& row : held.rows) {
    if (row.stair.n >= run.hi || row.record.status() != "verified") break;
    absl::StrAppend(&lines, ++index, " ", row.record.n(), "\n");
  }
  RETURN_IF_ERROR(Print(lines));
  Notice("the b-file stops at the verified frontier, " + CompactNumber(ToDecimal(run.hi)));
  return absl::OkStatus();
}

absl::Status PrintListing(const RecordsOptions& options, OperatorApi& api,
                          const collatz::Question& question, uint64_t campaign_id) {
  if (*options.format == "bfile") {
    return options.format.Refuse(
        absl::StrCat("a b-file holds records, and campaign ", campaign_id, " is a listing"));
  }
  TableWriter table = RecordsTable(*options.format, question);
  v1::RecordsRequest request;
  request.set_campaign_id(campaign_id);
  RETURN_IF_ERROR(ForEachRecordPage(api, request, [&](const v1::RecordsResponse& page) {
    for (const v1::Record& record : page.records()) {
      table.Row(RecordsRow(*options.format, question, record, campaign_id, {}));
    }
    return table.Flush();
  }));
  return table.Finish();
}

absl::Status RunRecords(const RecordsOptions& options) {
  ASSIGN_OR_RETURN(const Reading reading, StartReading(options.reading));
  ASSIGN_OR_RETURN(const v1::StatusResponse status, ReadStatus(reading));
  const std::vector<v1::Campaign> campaigns = ChooseCampaigns(status);
  if (campaigns.empty() && reading.campaign_id != 0) {
    return options.reading.campaign.Refuse("that is a benchmark: see `hailstone results`");
  }
  ASSIGN_OR_RETURN(
      const auto question,
      collatz::ReadQuestion(campaigns.empty() ? v1::CollatzJob() : campaigns[0].job().collatz()));
  if (!question->SeeksRecords()) {
    return PrintListing(options, *reading.api, *question, campaigns[0].id());
  }
  ASSIGN_OR_RETURN(const HeldRecords held, CollectRecords(reading, *question, campaigns));
  if (*options.format == "bfile") return PrintBFile(options, held);
  return PrintCompared(*options.format, *question, held);
}

}  // namespace

Command RecordsCommand() {
  return {.name = "records",
          .summary = "Print the records found, beside the published table",
          .details =
              "Without --campaign: every record search in standard steps, or else in shortcut\n"
              "steps, or else the newest listing. A b-file stops at the verified frontier.",
          .examples = {"records", "records --campaign 1 --format bfile"},
          .extra_formats = {"bfile"},
          .run = RunRecords};
}

}  // namespace hailstone::cli
