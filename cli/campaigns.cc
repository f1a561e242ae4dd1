#include "cli/campaigns.h"

#include "absl/strings/str_cat.h"
#include "cli/connection.h"
#include "cli/logging.h"
#include "cli/output.h"
#include "common/campaign_text.h"
#include "common/uint128.h"
#include "server/coordinator.h"

namespace hailstone::cli {

namespace {

bool RepeatsPartOf(const v1::Campaign& fresh, const v1::Campaign& earlier) {
  const auto question = [](const v1::Campaign& campaign) {
    v1::CollatzJob job = campaign.job().collatz();
    job.clear_from();
    job.clear_to();
    return job.SerializeAsString();
  };
  const auto starts_within = [](const v1::Campaign& one, const v1::Campaign& other) {
    return FromDecimal(one.collatz().from()) <
           FromDecimal(other.collatz().to()).value_or(kStartLimit);
  };
  return earlier.id() != fresh.id() && earlier.has_collatz() && fresh.has_collatz() &&
         earlier.state() != "cancelled" && question(earlier) == question(fresh) &&
         starts_within(fresh, earlier) && starts_within(earlier, fresh);
}

void PointOutSurprises(const v1::Campaign& fresh, const v1::StatusResponse& status) {
  if (status.live_workers() == 0) Notice("it starts when a worker joins a `serve` on this ledger");
  for (const v1::Campaign& earlier : status.campaigns()) {
    if (!RepeatsPartOf(fresh, earlier)) continue;
    return Warn(absl::StrCat("campaign ", earlier.id(),
                             " covers some of the same; unless you want it done twice, cancel ",
                             fresh.id(), " and extend ", earlier.id()));
  }
}

}  // namespace

absl::Status SubmitAndPrint(const Arguments& arguments, const v1::SubmitRequest& request) {
  RETURN_IF_ERROR(ValidateSubmission(request));
  ASSIGN_OR_RETURN(const auto api, Connect(arguments, AccessMode::kWrite));
  ASSIGN_OR_RETURN(const v1::Campaign campaign, api->Submit(request));
  Notice(absl::StrCat("submitted campaign ", campaign.id(), " (", campaign.kind(),
                      "): ", DescribeCampaign(campaign)));
  if (const std::string basis = DescribeBasis(campaign); !basis.empty()) Notice(basis);
  if (const auto status = api->GetStatus({}); status.ok()) PointOutSurprises(campaign, *status);
  if (arguments.format() == "table") return Print(absl::StrCat(campaign.id(), "\n"));
  return PrintFields(
      arguments.format(),
      {{"id", campaign.id()}, {"kind", campaign.kind()}, {"state", campaign.state()}});
}

std::vector<Option> ReadingOptions() {
  return std::vector<Option>{
             {.name = "--campaign", .value_name = "ID", .help = "This campaign only"}} +
         JoinOptions();
}

absl::StatusOr<int64_t> ChosenCampaign(const Arguments& arguments) {
  return arguments.Has("--campaign") ? arguments.Integer<int64_t>("--campaign", 1) : 0;
}

absl::StatusOr<Reading> StartReading(const Arguments& arguments) {
  Reading reading;
  ASSIGN_OR_RETURN(reading.campaign_id, ChosenCampaign(arguments));
  absl::StatusOr<std::unique_ptr<OperatorApi>> api = Connect(arguments, AccessMode::kRead);
  if (absl::IsNotFound(api.status())) {
    const std::string why(api.status().message());
    if (reading.campaign_id != 0) return arguments.Refuse("--campaign", why);
    Notice(why);
    return reading;
  }
  ASSIGN_OR_RETURN(reading.api, std::move(api));
  if (reading.campaign_id != 0) RETURN_IF_ERROR(ReadStatus(reading).status());
  return reading;
}

absl::StatusOr<v1::StatusResponse> ReadStatus(const Reading& reading) {
  if (reading.api == nullptr) return v1::StatusResponse();
  v1::StatusRequest request;
  request.set_campaign_id(reading.campaign_id);
  return reading.api->GetStatus(request);
}

absl::StatusOr<std::unique_ptr<OperatorApi>> ConnectToExisting(const Arguments& arguments) {
  const absl::Status found = Connect(arguments, AccessMode::kRead).status();
  if (absl::IsNotFound(found)) return absl::InvalidArgumentError(found.message());
  return Connect(arguments, AccessMode::kWrite);
}

}  // namespace hailstone::cli
