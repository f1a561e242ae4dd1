#include "common/campaign_text.h"

#include "absl/strings/str_cat.h"
#include "common/benchmark/job.h"
#include "common/uint128.h"

namespace hailstone {
namespace {

std::string DescribeCollatzJob(const v1::CollatzJob& job, const v1::CollatzProgress& progress) {
  if (job.has_tasks()) {
    const v1::TaskSelection& tasks = job.tasks();
    return absl::StrCat("tasks ", tasks.first_task(), "..", tasks.last_task(), " of blocks ",
                        tasks.first_block(), "..", tasks.last_block());
  }
  return absl::StrCat(
      job.has_min_delay() ? absl::StrCat("delays of ", job.min_delay(), " or more") : "records",
      " from ", CompactNumber(progress.from()),
      progress.to().empty() ? " on" : " to " + CompactNumber(progress.to()), ", in ",
      StepsName(job.steps()), " steps",
      job.engine() == v1::ENGINE_EXHAUSTIVE ? ", by the exhaustive engine" : "");
}

std::string DescribeBenchmarkJob(const v1::BenchmarkJob& job) {
  return absl::StrCat(
      job.runs_size() == 1 ? benchmark::Describe(benchmark::WithDefaults(job.runs(0)))
                           : absl::StrCat(job.runs_size(), " runs"),
      job.device_filter().empty() ? " on every device"
                                  : " on devices that match '" + job.device_filter() + "'");
}

}  // namespace

bool IsRecordSearch(const v1::Campaign& campaign) {
  const v1::Job& job = campaign.job();
  return job.has_collatz() && !job.collatz().has_min_delay() && !job.collatz().has_tasks();
}

std::string DescribeCampaign(const v1::Campaign& campaign) {
  const v1::Job& job = campaign.job();
  return job.has_collatz() ? DescribeCollatzJob(job.collatz(), campaign.collatz())
                           : DescribeBenchmarkJob(job.benchmark());
}

std::string DescribeBasis(const v1::Campaign& campaign) {
  const v1::CollatzProgress& progress = campaign.collatz();
  const bool published = progress.basis() == "published";
  if (!published && progress.basis() != "ledger") return "";
  const bool gap = FromDecimal(progress.basis_frontier()) < FromDecimal(progress.from());
  return absl::StrCat("relies on ", published ? "the published records" : "this ledger's records",
                      " below ", CompactNumber(progress.basis_frontier()),
                      gap && IsRecordSearch(campaign)
                          ? "; with a gap above them, its records are only candidates"
                          : "");
}

const char* StepsName(v1::Steps steps) {
  return steps == v1::STEPS_SHORTCUT ? "shortcut" : "standard";
}

const char* StandingName(const v1::Standing& standing) {
  if (standing.quarantined()) return "quarantined";
  if (standing.trusted()) return "trusted";
  return standing.confirmed_leases() > 0 ? "confirmed" : "new";
}

std::string CompactNumber(const std::string& digits) {
  Uint128 odd = FromDecimal(digits).value_or(0);
  if (odd < 1'000'000) return digits;
  if (const size_t last = digits.find_last_not_of('0'); last < 4) {
    return absl::StrCat(digits.substr(0, 1), last > 0 ? "." : "", digits.substr(1, last), "e",
                        digits.size() - 1);
  }
  int twos = 0;
  for (; odd % 2 == 0; odd /= 2) ++twos;
  if (odd > 99) {
    const Uint128 rest = odd - 1;
    if (twos < 20 || (rest & (rest - 1)) != 0) return digits;
    return absl::StrCat(CompactNumber(ToDecimal(rest << twos)), "+2^", twos);
  }
  return absl::StrCat(odd == 1 ? "" : ToDecimal(odd) + "*", "2^", twos);
}

}  // namespace hailstone
