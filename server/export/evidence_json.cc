
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "common/version.h"
#include "server/collatz/certainty.h"
#include "server/collatz/frozen_plan.h"
#include "server/collatz/walk_leases.h"
#include "server/export/evidence_format.h"

namespace hailstone {
namespace {

using Evidence = nlohmann::ordered_json;

Evidence CurveEvidence(const collatz::Curve& curve) {
  Evidence knots = Evidence::array();
  for (const auto& [ticks, delay] : curve.knots) knots.push_back(Evidence::array({ticks, delay}));
  return knots;
}

Evidence StairsEvidence(const std::vector<collatz::ScoredStart>& stairs, collatz::Quantity quantity,
                        Uint128 lo = 1, Uint128 hi = kStartLimit) {
  Evidence pairs = Evidence::array();
  for (const collatz::ScoredStart& stair : stairs) {
    if (stair.n < lo || stair.n >= hi) continue;
    const Evidence score = quantity == collatz::Quantity::kPeak ? Evidence(stair.score.get_str())
                                                                : Evidence(Low64(stair.score));
    pairs.push_back(Evidence::array({ToDecimal(stair.n), score}));
  }
  return pairs;
}

// A start that beats some of a campaign's own stairs, or refutes what it assumes, is all that a
// checker needs of the ledger's other knowledge.
std::vector<collatz::ScoredStart> StartsBeyondItsOwn(
    const collatz::Certainty& certainty, const std::vector<collatz::ScoredStart>& stairs,
    Uint128 limit) {
  std::vector<collatz::ScoredStart> starts = certainty.known();
  std::erase_if(starts, [&](const collatz::ScoredStart& start) {
    return start.n >= limit || Reaches(stairs, start);
  });
  return starts;
}

Evidence BasisEvidence(const collatz::RangeSearch& search,
                       const std::vector<collatz::ScoredStart>& stairs) {
  const Basis& basis = search.basis;
  Evidence table;
  if (basis.source == BasisSource::kPublished)
    table = search.job.has_published() ? "user" : "built-in";
  return {{"source", StateName(basis.source)},
          {"campaign", basis.campaign ? Evidence(basis.campaign->value) : Evidence()},
          {"frontier", ToDecimal(basis.frontier)},
          {"records", StairsEvidence(stairs, search.quantity(), 1, search.scope().lo)},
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
  const collatz::WalkRepeats walk = collatz::RepeatsOfWalk(ledger, search.id);
  Evidence owners = Evidence::array();
  for (const auto& [owner, second_owner, tasks] : ledger.walks.OwnersOf(search.id)) {
    owners.push_back({{"owner", owner}, {"second_owner", second_owner}, {"tasks", tasks}});
  }
  fields["walk"] = {{"forks", walk.forks},
                    {"computed_twice", walk.share_computed_twice},
                    {"untrusted_once", walk.share_untrusted_once},
                    {"verified_to", ToDecimal(ledger.walks.VerifiedTo(search.id))},
                    {"owners", std::move(owners)}};
  if (seeks_classes) {
    fields["class_records"] =
        StairsEvidence(AsScored(ledger.censuses.Least(search.id).Below()), search.quantity(), 1,
                       collatz::SearchedTo(ledger, search));
  }
  return fields;
}

Evidence CampaignEvidence(const Ledger& ledger, CampaignId campaign,
                          const collatz::ProvedRanges& proved) {
  const collatz::RangeSearch search = collatz::LoadSearch(ledger, campaign);
  const collatz::Scope& scope = search.scope();
  const collatz::Certainty certainty(ledger, search, proved);
  const Uint128 searched_to = collatz::SearchedTo(ledger, search);
  const std::vector<collatz::ScoredStart> stairs = collatz::StairsOf(ledger, search);
  std::vector<collatz::ScoredStart> others;
  if (search.question->LeansOnRecords())
    others = StartsBeyondItsOwn(certainty, stairs, searched_to);
  std::vector<collatz::ScoredStart> records = stairs;
  std::erase_if(records, [&](const collatz::ScoredStart& stair) { return Reaches(others, stair); });

  const std::optional<uint32_t> min_delay = search.question->ListedDelay();
  const std::optional<TaskRange> tasks = search.question->ChosenTasks();
  const std::optional<double> audit_percent = ledger.campaigns.Load(campaign).audit_percent;
  Evidence fields = {{"id", campaign.value},
                     {"steps", NameOf(scope.steps)},
                     {"engine", NameOf(scope.engine)},
                     {"min_delay", min_delay ? Evidence(*min_delay) : Evidence()},
                     {"chosen_tasks", tasks ? Evidence{tasks->first, tasks->end} : Evidence()},
                     {"audit_percent", audit_percent ? Evidence(*audit_percent) : Evidence()},
                     {"from", ToDecimal(scope.lo)},
                     {"to", ToDecimal(scope.hi)},
                     {"searched_to", ToDecimal(searched_to)},
                     {"verified_to", ToDecimal(collatz::VerifiedTo(ledger, search))},
                     {"assumes", BasisEvidence(search, stairs)},
                     {"records", StairsEvidence(records, search.quantity(), scope.lo, searched_to)},
                     {"known_starts", StairsEvidence(others, search.quantity())}};
  for (const auto& [other, compared_to] : ledger.repeats.Of(campaign)) {
    fields["repeated_by"].push_back(Evidence::array({other.value, ToDecimal(compared_to)}));
  }
  if (search.IsCensus()) fields.update(CensusEvidence(ledger, search));
  if (IsDescent(scope.engine)) fields["find"] = collatz::NameOf(search.question->find());
  if (const std::optional<Uint128> below = certainty.ConvergesBelow(); below && !search.HasGap()) {
    fields["converges_below"] = ToDecimal(*below);
  }
  return fields;
}

}  // namespace

std::string ManifestJson(const Ledger& ledger, const std::vector<CampaignId>& campaigns) {
  const collatz::ProvedRanges proved(ledger);
  Evidence manifest = {
      {"evidence_version", kEvidenceVersion},
      {"program_version", ProgramVersion()},
      {"schema_version", kSchemaVersion},
      {"exported", absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::Now(), absl::UTCTimeZone())},
      {"campaigns", Evidence::array()}};
  for (const CampaignId id : campaigns)
    manifest["campaigns"].push_back(CampaignEvidence(ledger, id, proved));
  return manifest.dump(1);
}

std::string PlanJson(const Ledger& ledger, BlockId block) {
  const collatz::Plan plan = collatz::LoadPlan(ledger, block);
  Evidence fields = {
      {"block", block.value},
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
      {"staircase", StairsEvidence(AsScored(plan.staircase.stairs), QuantityOf(plan))}};
  if (plan.lists_witnesses) fields["halves_after"] = RulesOf(plan)->LastStep();
  if (plan.geometry.IsSliced()) fields["column_steps"] = plan.geometry.column_steps;
  if (plan.engine == collatz::Engine::kCensus) {
    fields["curve"] = CurveEvidence(plan.curve);
    fields["ceiling_height"] = plan.ceiling_height;
  }
  if (IsDescent(plan.engine)) fields["min_score"] = plan.min_score.get_str();
  return fields.dump();
}

}  // namespace hailstone
