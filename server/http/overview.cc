#include "server/http/overview.h"

#include <algorithm>
#include <tuple>

#include "common/campaign/campaign_text.h"

namespace hailstone {
namespace {

constexpr size_t kShownWorkers = 100;
constexpr int kMostWorkerPages = 20;
constexpr size_t kShownRecordSearches = 8;
constexpr size_t kShownBenchmarkCampaigns = 8;
constexpr uint32_t kShownResultsOfCampaign = 200;

}  // namespace

absl::StatusOr<std::vector<v1::Worker>> ReadLeadingWorkers(OperatorApi& api) {
  const auto rank = [](const v1::Worker& worker) {
    return std::tuple(worker.live(), worker.live() ? worker.rate() : 0, worker.last_contact_at());
  };
  std::vector<v1::Worker> workers;
  v1::WorkersRequest request;
  for (int pages = 0; pages < kMostWorkerPages; ++pages) {
    ASSIGN_OR_RETURN(const v1::WorkersResponse page, api.ListWorkers(request));
    workers.insert(workers.end(), page.workers().begin(), page.workers().end());
    std::ranges::stable_sort(workers, std::greater(), rank);
    workers.resize(std::min(workers.size(), kShownWorkers));
    if (page.next_page_token() == 0) break;
    request.set_page_token(page.next_page_token());
  }
  return workers;
}

absl::StatusOr<Overview> ReadOverview(OperatorApi& api) {
  Overview overview;
  v1::StatusRequest with_history;
  with_history.set_with_history(true);
  ASSIGN_OR_RETURN(overview.status, api.GetStatus(with_history));
  ASSIGN_OR_RETURN(overview.workers, ReadLeadingWorkers(api));

  std::vector<const v1::Campaign*> newest_first;
  for (const v1::Campaign& campaign : overview.status.campaigns())
    newest_first.push_back(&campaign);
  std::ranges::sort(newest_first, std::greater(), &v1::Campaign::id);
  size_t benchmark_campaigns = 0;
  for (const v1::Campaign* campaign : newest_first) {
    if (IsRecordSearch(*campaign) && overview.records.size() < kShownRecordSearches) {
      v1::RecordsRequest request;
      request.set_campaign_id(campaign->id());
      ASSIGN_OR_RETURN(const v1::RecordsResponse page, api.ListRecords(request));
      overview.records[campaign->id()].assign(page.records().begin(), page.records().end());
    }
    if (campaign->job().has_benchmark() && ++benchmark_campaigns <= kShownBenchmarkCampaigns) {
      v1::ResultsRequest request;
      request.set_campaign_id(campaign->id());
      request.set_limit(kShownResultsOfCampaign);
      ASSIGN_OR_RETURN(const v1::ResultsResponse page, api.ListResults(request));
      overview.benchmarks.insert(overview.benchmarks.end(), page.results().begin(),
                                 page.results().end());
    }
  }
  return overview;
}

}  // namespace hailstone
