#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "cli/coordinator/campaigns.h"
#include "cli/coordinator/commands.h"
#include "cli/coordinator/held_records.h"
#include "cli/coordinator/record_printer.h"
#include "cli/logging.h"
#include "common/campaign/campaign_text.h"
#include "common/collatz/measures.h"
#include "common/collatz/published.h"
#include "common/questions/questions.h"

namespace hailstone::cli {
namespace {

// A kind of record, and the search that finds it.
struct RecordKind {
  v1::Find search = v1::FIND_DELAY;
  std::optional<collatz::PathMeasure> measure = {};
};

struct RecordsOptions : GlobalOptions {
  Option<RecordKind> find{
      this,
      {"--find", "KIND", "The last three come from a search with --find class", "delay"},
      {{"delay", {v1::FIND_DELAY}},
       {"class", {v1::FIND_CLASS}},
       {"path", {v1::FIND_PATH}},
       {"glide", {v1::FIND_GLIDE}},
       {"completeness", {v1::FIND_CLASS, collatz::PathMeasure::kCompleteness}},
       {"gamma", {v1::FIND_CLASS, collatz::PathMeasure::kGamma}},
       {"strength", {v1::FIND_CLASS, collatz::PathMeasure::kStrength}}}};
  ReadingOptions reading{this};
};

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

absl::Status PrintCompared(const std::string& format, const collatz::Question& question,
                           const HeldRecords& held) {
  const collatz::Quantity quantity = question.scope().quantity();
  const collatz::Comparison comparison(held.published, held.searched);
  const bool has_table = !held.published.records.empty();
  TableWriter table = RecordsTable(format, question);
  std::vector<collatz::ScoredStart> found;
  std::map<std::string, size_t> verdicts;
  for (const HeldRecord& row : held.rows) {
    const std::string verdict = comparison.Judge(row.stair);
    ++verdicts[verdict];
    found.push_back(row.stair);
    table.Row(RecordsRow(format, question, row.record, row.campaign_id,
                         has_table ? Cell(verdict) : Cell()));
  }
  RETURN_IF_ERROR(table.Flush());
  std::vector<Fields> missing;
  for (const collatz::ScoredStart& stair : comparison.Missing(found)) {
    Warn(absl::StrCat("the published record ", ToDecimal(stair.n), " (", NounOf(quantity), " ",
                      stair.score.get_str(), ") is missing from the searched range"));
    missing.push_back(
        {{"n", Cell::Wide(stair.n)}, {NounOf(quantity), ScoreCell(quantity, stair.score)}});
  }
  RETURN_IF_ERROR(table.Finish({{"missing", Cell::List(missing)}}));
  if (const collatz::Interval run = LeadingRun(held.searched);
      held.rows.empty() && run.lo < run.hi) {
    Notice(absl::StrCat("found no ", collatz::NameOf(question.find()), " record from ",
                        ToDecimal(run.lo), " to ", ToDecimal(run.hi), held.to_beat));
  }
  if (held.searched.empty() || !has_table) return absl::OkStatus();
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
  size_t index = collatz::Below(held.published, run.lo).records.size();
  std::string lines;
  for (const HeldRecord& row : held.rows) {
    if (row.stair.n >= run.hi || row.record.status() != "verified") break;
    absl::StrAppend(&lines, ++index, " ", row.record.n(), "\n");
  }
  RETURN_IF_ERROR(Print(lines));
  Notice("the b-file stops at the verified frontier, " + CompactNumber(ToDecimal(run.hi)));
  return absl::OkStatus();
}

// By delay, so it ends at the first class that has no verified record.
absl::Status PrintClassBFile(const HeldRecords& held) {
  std::map<uint32_t, std::string> by_delay;
  for (const HeldRecord& row : held.rows) {
    if (row.record.status() == "verified") by_delay[row.stair.score.get_ui()] = row.record.n();
  }
  std::string lines;
  uint32_t delay = 0;
  for (; by_delay.contains(delay); ++delay)
    absl::StrAppend(&lines, delay, " ", by_delay[delay], "\n");
  RETURN_IF_ERROR(Print(lines));
  Notice(absl::StrCat("the b-file stops before delay ", delay, ", which has no verified record"));
  return absl::OkStatus();
}

absl::Status PrintMeasured(const std::string& format, const collatz::Question& question,
                           collatz::PathMeasure measure, const HeldRecords& held) {
  std::vector<Column> columns = AnswerColumns(question);
  columns.insert(columns.begin() + 1, NameOf(measure));
  columns.insert(columns.end(), {"finder", "date", "campaign"});
  TableWriter table(format, "records", columns);
  std::optional<double> best;
  for (const auto& [stair, record, campaign_id] : held.rows) {
    const auto value = MeasureOf(measure, stair.n, {record.delay(), record.shortcut_delay()});
    if (record.status() == "unresolved" || value <= best) continue;
    best = value;
    std::vector<Cell> cells = AnswerCells(question, record);
    cells.insert(cells.begin() + 1,
                 Cell::Fixed(*value, measure == collatz::PathMeasure::kStrength ? 0 : 6));
    cells.insert(cells.end(), {record.finder(), Cell::Time(record.found_at()), campaign_id});
    table.Row(cells);
  }
  return table.Finish();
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

// Records of any kind but the delay's.
absl::Status PrintOtherRecords(const RecordsOptions& options, v1::Find find, const Reading& reading,
                               const v1::StatusResponse& status) {
  const std::vector<v1::Campaign> campaigns = ChooseCampaignsFor(find, status);
  const char* kind = collatz::NameOf(find);
  v1::CollatzJob job;
  job.set_find(find);
  job.set_engine(collatz::UsualEngineFor(find));
  if (!campaigns.empty()) {
    job = campaigns[0].job().collatz();
  } else if (reading.campaign_id != 0) {
    return options.reading.campaign.Refuse(
        absl::StrCat("that is no search for ", kind, " records"));
  } else {
    Notice(absl::StrCat("nothing has searched for ", kind,
                        " records: run `hailstone search --find ", kind, " --to N`"));
  }
  ASSIGN_OR_RETURN(const auto question, collatz::ReadQuestion(job));
  ASSIGN_OR_RETURN(const HeldRecords held, CollectRecords(reading, *question, campaigns));
  if (const auto& measure = options.find->measure) {
    return PrintMeasured(*options.format, *question, *measure, held);
  }
  if (*options.format == "bfile") {
    return find == v1::FIND_CLASS ? PrintClassBFile(held) : PrintBFile(options, held);
  }
  RETURN_IF_ERROR(PrintCompared(*options.format, *question, held));
  if (find == v1::FIND_PATH) {
    for (const std::string& claim : DescribeConvergences(campaigns)) Notice(claim);
  }
  return absl::OkStatus();
}

// Without --find: the delays, unless the campaigns hold only path or glide records.
v1::Find ChooseKind(const v1::StatusResponse& status) {
  std::set<v1::Find> held;
  for (const v1::Campaign& campaign : status.campaigns()) {
    if (campaign.has_collatz()) held.insert(campaign.job().collatz().find());
  }
  const bool has_delays = held.empty() || *held.begin() <= v1::FIND_CLASS;
  const v1::Find chosen = has_delays ? v1::FIND_DELAY : *held.begin();
  held.erase(chosen);
  for (const v1::Find other : held) {
    Notice(absl::StrCat("these are the ", collatz::NameOf(chosen), " records: see the ",
                        collatz::NameOf(other), " records with --find ", collatz::NameOf(other)));
  }
  return chosen;
}

absl::Status RunRecords(const RecordsOptions& options) {
  if (options.find->measure && *options.format == "bfile") {
    return options.format.Refuse(
        "there are b-files only of the delay, class, path and glide records");
  }
  ASSIGN_OR_RETURN(const Reading reading, StartReading(options.reading));
  ASSIGN_OR_RETURN(const v1::StatusResponse status, ReadStatus(reading));
  const v1::Find find = options.find.given() ? options.find->search : ChooseKind(status);
  if (find != v1::FIND_DELAY) return PrintOtherRecords(options, find, reading, status);
  const std::vector<v1::Campaign> campaigns = ChooseCampaigns(status);
  if (campaigns.empty() && reading.campaign_id != 0) {
    return options.reading.campaign.Refuse(status.campaigns(0).has_collatz()
                                               ? "that is no search for delay records"
                                               : "that is a benchmark: see `hailstone results`");
  }
  v1::CollatzJob job = campaigns.empty() ? v1::CollatzJob() : campaigns[0].job().collatz();
  job.set_find(v1::FIND_DELAY);
  ASSIGN_OR_RETURN(const auto question, collatz::ReadQuestion(job));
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
          .examples = {"records", "records --find class", "records --campaign 1 --format bfile"},
          .extra_formats = {"bfile"},
          .run = RunRecords};
}

}  // namespace hailstone::cli
