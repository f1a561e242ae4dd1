#include "cli/coordinator/held_records.h"

#include <algorithm>
#include <map>

#include "cli/coordinator/record_printer.h"
#include "cli/logging.h"
#include "common/campaign/campaign_text.h"
#include "common/collatz/published.h"

namespace hailstone::cli {
namespace {

Uint128 WideOrZero(const std::string& digits) { return FromDecimal(digits).value_or(0); }

}  // namespace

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

std::vector<v1::Campaign> ChooseClassCampaigns(const v1::StatusResponse& status) {
  std::map<v1::Steps, std::vector<v1::Campaign>> choices;
  for (const v1::Campaign& campaign : status.campaigns()) {
    const v1::CollatzJob& job = campaign.job().collatz();
    if (job.find() == v1::FIND_CLASS) choices[job.steps()].push_back(campaign);
  }
  if (choices.size() > 1) Notice("see the class records in shortcut steps with --campaign ID");
  return choices.empty() ? std::vector<v1::Campaign>() : choices.begin()->second;
}

absl::StatusOr<HeldRecords> CollectRecords(const Reading& reading,
                                           const collatz::Question& question,
                                           const std::vector<v1::Campaign>& campaigns) {
  const collatz::Steps steps = question.scope().steps;
  HeldRecords held;
  held.published = question.SeeksClasses() ? collatz::PublishedClassRecords(steps)
                                           : collatz::PublishedRecords(steps);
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
    if (question.SeeksClasses()) request.set_find(v1::FIND_CLASS);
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
  // A coordinator holds no campaign's classes against another's, nor did the first its records.
  std::vector<collatz::Stair> kept;
  for (const auto& [n, row] : by_start) {
    if (row.record.status() != "unresolved") {
      const collatz::Stair& stair = row.stair;
      const auto beats = [&](const collatz::Stair& smaller) {
        return question.Beats(smaller, stair);
      };
      if (std::ranges::any_of(kept, beats)) continue;
      kept.push_back(stair);
    }
    held.rows.push_back(row);
  }
  return held;
}

}  // namespace hailstone::cli
