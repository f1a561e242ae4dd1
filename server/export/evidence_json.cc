#include "server/export/evidence_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "common/version.h"
#include "server/collatz/certainty.h"
#include "server/collatz/frozen_plan.h"

namespace hailstone {
namespace {

using Evidence = nlohmann::ordered_json;

Evidence CurveEvidence(const collatz::Curve& curve) {
  Evidence knots = Evidence::array();
  for (const auto& [ticks, delay] : curve.knots) knots.push_back(Evidence::array({ticks, delay}));
  return knots;
}

Evidence StairsEvidence(const std::vector<collatz::Stair>& stairs, Uint128 lo, Uint128 hi) {
  Evidence pairs = Evidence::array();
  for (const collatz::Stair& stair : stairs) {
    if (stair.n < lo || stair.n >= hi) continue;
    pairs.push_back(Evidence::array({ToDecimal(stair.n), stair.delay}));
  }
  return pairs;
}

// A start that beats some of a campaign's own stairs, or refutes what it assumes, is all that a
// checker needs of the ledger's other knowledge.
std::vector<collatz::Stair> StartsBeyondItsOwn(const collatz::Certainty& certainty,
                                               const std::vector<collatz::Stair>& stairs,
                                               Uint128 limit) {
  std::vector<collatz::Stair> starts = certainty.known();
  std::erase_if(starts, [&](const collatz::Stair& start) {
    return start.n >= limit || Reaches(stairs, start);
  });
  return starts;
}

Evidence BasisEvidence(const collatz::RangeSearch& search,
                       const std::vector<collatz::Stair>& stairs) {
  const Basis& basis = search.basis;
  Evidence table;
  if (basis.source == BasisSource::kPublished)
    table = search.job.has_published() ? "user" : "built-in";
  return {{"source", StateName(basis.source)},
          {"campaign", basis.campaign ? Evidence(basis.campaign->value) : Evidence()},
          {"frontier", ToDecimal(basis.frontier)},
          {"records", StairsEvidence(stairs, 1, search.scope().lo)},
          {"table", table}};
}

Evidence CensusEvidence(const Ledger& ledger, const collatz::RangeSearch& search) {
  const std::optional<CensusRow> row = ledger.censuses.Load(search.id);
  if (!row) {
    throw Failure(absl::DataLossError(
        absl::StrCat("the census of campaign ", search.id.value, " has no curve")));
  }
  const bool seeks_classes = search.question->SeeksClasses();
  Evidence fields = {{"find", seeks_classes ? "class" : "delay"},
                     {"curve", CurveEvidence(row->census.curve)},
                     {"ceiling_height", row->census.ceiling_height},
                     {"reach", ToDecimal(row->census.reach)},
                     {"blocks_searched_to", ToDecimal(collatz::BlocksSearchedTo(ledger, search))}};
  if (seeks_classes) {
    fields["class_records"] = StairsEvidence(ledger.censuses.Least(search.id).Below(), 1,
                                             collatz::SearchedTo(ledger, search));
  }
  return fields;
}

Evidence CampaignEvidence(const Ledger& ledger, CampaignId campaign) {
  const collatz::RangeSearch search = collatz::LoadSearch(ledger, campaign);
  const collatz::Scope& scope = search.scope();
  const collatz::Certainty certainty(ledger, search);
  const Uint128 searched_to = collatz::SearchedTo(ledger, search);
  const std::vector<collatz::Stair> stairs = collatz::StairsOf(ledger, search);
  std::vector<collatz::Stair> others;
  if (search.question->LeansOnRecords())
    others = StartsBeyondItsOwn(certainty, stairs, searched_to);
  std::vector<collatz::Stair> records = stairs;
  std::erase_if(records, [&](const collatz::Stair& stair) { return Reaches(others, stair); });

  const std::optional<uint32_t> min_delay = search.question->ListedDelay();
  const std::optional<TaskRange> tasks = search.question->ChosenTasks();
  Evidence fields = {{"id", campaign.value},
                     {"steps", NameOf(scope.steps)},
                     {"engine", NameOf(scope.engine)},
                     {"min_delay", min_delay ? Evidence(*min_delay) : Evidence()},
                     {"chosen_tasks", tasks ? Evidence{tasks->first, tasks->end} : Evidence()},
                     {"audit_percent", ledger.campaigns.Load(campaign).audit_percent},
                     {"from", ToDecimal(scope.lo)},
                     {"to", ToDecimal(scope.hi)},
                     {"searched_to", ToDecimal(searched_to)},
                     {"verified_to", ToDecimal(collatz::VerifiedTo(ledger, search))},
                     {"assumes", BasisEvidence(search, stairs)},
                     {"records", StairsEvidence(records, scope.lo, searched_to)},
                     {"known_starts", StairsEvidence(others, 1, kStartLimit)}};
  if (search.IsCensus()) fields.update(CensusEvidence(ledger, search));
  return fields;
}

}  // namespace

bool HasCensus(const Ledger& ledger, const std::vector<CampaignId>& campaigns) {
  return std::ranges::any_of(
      campaigns, [&](CampaignId id) { return collatz::LoadSearch(ledger, id).IsCensus(); });
}

std::string ManifestJson(const Ledger& ledger, const std::vector<CampaignId>& campaigns) {
  Evidence manifest = {
      {"evidence_version", HasCensus(ledger, campaigns) ? 2 : 1},
      {"program_version", ProgramVersion()},
      {"schema_version", kSchemaVersion},
      {"exported", absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::Now(), absl::UTCTimeZone())},
      {"campaigns", Evidence::array()}};
  for (const CampaignId id : campaigns)
    manifest["campaigns"].push_back(CampaignEvidence(ledger, id));
  return manifest.dump(1);
}

std::string PlanJson(const Ledger& ledger, BlockId block) {
  const collatz::Plan plan = collatz::LoadPlan(ledger, block);
  Evidence fields = {{"block", block.value},
                     {"campaign", ledger.coverage.Load(block).campaign.value},
                     {"revision", ledger.searches.LoadPlan(block).revision},
                     {"rule_version", plan.rule_version},
                     {"task_id_kernel2", ToDecimal(plan.block)},
                     {"lo", ToDecimal(plan.lo)},
                     {"hi", ToDecimal(plan.hi)},
                     {"k", plan.geometry.k},
                     {"task_size", plan.geometry.task_size},
                     {"task_size_kernel2", plan.geometry.task_size_kernel2},
                     {"engine", NameOf(plan.engine)},
                     {"steps", NameOf(plan.steps)},
                     {"min_delay", plan.min_delay},
                     {"records_only", plan.records_only},
                     {"mod9", plan.mod9},
                     {"delta_n", plan.delta_n},
                     {"k2", plan.k2},
                     {"floor", plan.floor},
                     {"slack", {plan.slack_numerator, plan.slack_denominator}},
                     {"lists_witnesses", plan.lists_witnesses},
                     {"step_budget", plan.step_budget},
                     {"frontier", ToDecimal(plan.staircase.frontier)},
                     {"staircase", StairsEvidence(plan.staircase.stairs, 1, kStartLimit)}};
  if (plan.engine == collatz::Engine::kCensus) {
    fields["curve"] = CurveEvidence(plan.curve);
    fields["ceiling_height"] = plan.ceiling_height;
  }
  return fields.dump();
}

}  // namespace hailstone
