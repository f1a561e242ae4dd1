#include "common/presentation/campaign_text.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/benchmark/job.h"
#include "common/questions/questions.h"
#include "common/questions/subject.h"
#include "common/uint128.h"

namespace hailstone {
namespace {

std::string DescribeCollatzJob(const v1::CollatzJob& job) {
  const collatz::QuestionOr question = collatz::ReadQuestion(job);
  if (!question.ok()) return "a search that this version does not know";
  const collatz::Scope& scope = (*question)->scope();
  const bool is_open_ended = job.to().empty() && !job.has_tasks();
  return (*question)->Describe(
      absl::StrCat("from ", CompactNumber(ToDecimal(scope.lo)),
                   is_open_ended ? " on" : " to " + CompactNumber(ToDecimal(scope.hi))));
}

std::string DescribeBenchmarkJob(const v1::BenchmarkJob& job) {
  return absl::StrCat(
      job.runs_size() == 1 ? benchmark::Describe(benchmark::WithDefaults(job.runs(0)))
                           : absl::StrCat(job.runs_size(), " runs"),
      job.device_filter().empty() ? " on every device"
                                  : " on devices that match '" + job.device_filter() + "'",
      job.stays_open() ? ", also those that join later" : "");
}

}  // namespace

bool IsRecordSearch(const v1::Campaign& campaign) {
  if (!campaign.job().has_collatz()) return false;
  const collatz::QuestionOr question = collatz::ReadQuestion(campaign.job().collatz());
  return question.ok() && (*question)->SeeksRecords();
}

std::string DescribeJob(const v1::Job& job) {
  return job.has_collatz() ? DescribeCollatzJob(job.collatz())
                           : DescribeBenchmarkJob(job.benchmark());
}

const char* BasisName(const v1::Campaign& campaign) {
  const std::string& basis = campaign.collatz().basis();
  if (basis == "ledger") return "this ledger's records";
  if (basis != "published") return nullptr;
  return campaign.job().collatz().has_published() ? "a user's own table of records"
                                                  : "the published records";
}

std::string DescribeBasis(const v1::Campaign& campaign) {
  const v1::CollatzProgress& progress = campaign.collatz();
  const char* basis = BasisName(campaign);
  if (basis == nullptr) return "";
  const std::string& assumed = progress.assumed_below();
  std::string text = absl::StrCat("relies on ", basis, " below ", CompactNumber(assumed));
  const std::optional<Uint128> frontier = FromDecimal(progress.basis_frontier());
  if (frontier < FromDecimal(assumed))
    return text + ", which " + progress.refuted_by() + " refutes";
  if (progress.awaits_basis()) text += ", which are not yet verified";
  if (frontier > FromDecimal(assumed)) {
    text +=
        ", and on this ledger's other searches up to " + CompactNumber(progress.basis_frontier());
  }
  if (frontier < FromDecimal(progress.from()) && IsRecordSearch(campaign)) {
    text += "; with a gap above them, its records are only candidates";
  }
  return text;
}

std::string DescribeStage(const v1::Campaign& campaign) {
  const v1::Stage& stage = campaign.collatz().stage();
  if (!campaign.collatz().has_stage()) return "";
  return absl::StrCat("stage ", stage.number(), ": a census from 1 to ", CompactNumber(stage.to()),
                      ", which is the quickest way on");
}

std::string DescribeConvergence(const v1::Campaign& campaign) {
  const v1::CollatzProgress& progress = campaign.collatz();
  if (campaign.job().collatz().find() != v1::FIND_PATH) return "";
  if (FromDecimal(progress.converges_below()) <= FromDecimal(progress.from())) {
    if (FromDecimal(progress.basis_frontier()) >= FromDecimal(progress.from()))
      return "no start is yet shown to reach 1";
    return "no start is shown to reach 1, since that needs all those from " +
           progress.basis_frontier() + " to " + progress.from() + " to do so";
  }
  const std::string shown = "every start below " + progress.converges_below() + " reaches 1";
  const std::string& given = progress.converges_given_below();
  return given.empty() ? shown : shown + ", given that those below " + given + " do";
}

std::vector<std::string> DescribeConvergences(const v1::StatusResponse& status) {
  std::vector<v1::Campaign> campaigns;
  for (const v1::Campaign& campaign : status.campaigns()) {
    if (campaign.job().collatz().find() == v1::FIND_PATH) campaigns.push_back(campaign);
  }
  const auto reach = [](const v1::Campaign& campaign) {
    return FromDecimal(campaign.collatz().converges_below()).value_or(0);
  };
  // Those that assume the least come first, so a later one counts only if it reaches further.
  std::ranges::stable_sort(campaigns, {}, [&](const v1::Campaign& campaign) {
    return std::pair(FromDecimal(campaign.collatz().converges_given_below()).value_or(0),
                     ~reach(campaign));
  });
  std::vector<std::string> sentences;
  Uint128 furthest = 0;
  for (const v1::Campaign& campaign : campaigns) {
    const Uint128 from = FromDecimal(campaign.collatz().from()).value_or(0);
    if (reach(campaign) <= std::max(furthest, from)) continue;
    furthest = reach(campaign);
    sentences.push_back(DescribeConvergence(campaign));
  }
  if (sentences.empty() && !campaigns.empty())
    sentences.push_back(DescribeConvergence(campaigns[0]));
  return sentences;
}

std::vector<v1::Frontier> FrontiersOf(const collatz::Question& question,
                                      const v1::StatusResponse& status) {
  const std::string subject = SubjectOf(question);
  std::vector<v1::Frontier> frontiers;
  for (const v1::Frontier& frontier : status.frontiers()) {
    if (frontier.subject() == subject) frontiers.push_back(frontier);
  }
  return frontiers;
}

std::string DescribeFrontier(const v1::Frontier& frontier) {
  return absl::StrCat(frontier.subject(), ": from ", CompactNumber(frontier.from()),
                      ", searched to ", CompactNumber(frontier.searched_to()), ", verified to ",
                      CompactNumber(frontier.verified_to()), " (campaign",
                      frontier.campaigns_size() == 1 ? " " : "s ",
                      absl::StrJoin(frontier.campaigns(), ", "), ")");
}

std::string DescribeWait(const v1::Record& record) {
  const std::string& awaits = record.awaits();
  if (awaits == "audit") return "awaits an audit";
  if (awaits == "search") return "awaits smaller starts";
  return awaits == "gap" ? "above a gap" : awaits;
}

std::string DescribeActivity(const v1::Worker& worker) {
  if (worker.campaign_id() == 0) return worker.state();
  return absl::StrCat(worker.state(), " on campaign ", worker.campaign_id());
}

std::string StandingName(const v1::Worker& worker) {
  const std::string& state = worker.owner_state();
  return state == "revoked" || state == "banned" ? state : StandingName(worker.standing());
}

const char* StandingName(const v1::Standing& standing) {
  if (standing.quarantined()) return "quarantined";
  if (standing.unapproved()) return "unapproved";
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
