#include "server/export/evidence_json.h"

#include <nlohmann/json.hpp>

#include "common/version.h"
#include "server/collatz/plans.h"
#include "server/collatz/search.h"
#include "server/ledger/schema.h"

namespace hailstone {
namespace {

using Evidence = nlohmann::ordered_json;

// Raised when a checker would have to change.
constexpr int kEvidenceVersion = 1;

Evidence StairsEvidence(const std::vector<collatz::Stair>& stairs, Uint128 lo, Uint128 hi) {
  Evidence pairs = Evidence::array();
  for (const collatz::Stair& stair : stairs) {
    if (stair.n < lo || stair.n >= hi) continue;
    pairs.push_back(Evidence::array({ToDecimal(stair.n), stair.delay}));
  }
  return pairs;
}

Evidence CampaignEvidence(Database& db, int64_t campaign) {
  const collatz::Search search = collatz::LoadSearch(db, campaign);
  const collatz::Question& question = search.question;
  const std::vector<collatz::Stair> stairs = collatz::KnownStairs(db, search, kStartLimit);
  const Uint128 searched_to = collatz::SearchedTo(db, search);
  Evidence tasks;
  if (question.selection) {
    tasks = {question.selection->first_task(), question.selection->last_task() + 1};
  }
  Cursor row = db.Query("SELECT audit_percent FROM campaigns WHERE id = ?", {campaign});
  return {{"id", campaign},
          {"steps", NameOf(question.steps)},
          {"engine", NameOf(question.engine)},
          {"min_delay", question.min_delay ? Evidence(*question.min_delay) : Evidence()},
          {"chosen_tasks", tasks},
          {"audit_percent", row.Expect().Real()},
          {"from", ToDecimal(question.lo)},
          {"to", ToDecimal(question.hi)},
          {"searched_to", ToDecimal(searched_to)},
          {"verified_to", ToDecimal(collatz::VerifiedTo(db, search))},
          {"assumes",
           {{"source", search.basis.source},
            {"campaign", search.basis.campaign == 0 ? Evidence() : Evidence(search.basis.campaign)},
            {"frontier", ToDecimal(search.basis.frontier)},
            {"records", StairsEvidence(stairs, 1, question.lo)}}},
          {"records", StairsEvidence(stairs, question.lo, searched_to)}};
}

}  // namespace

std::string ManifestJson(Database& db, const std::vector<int64_t>& campaigns) {
  Evidence manifest = {
      {"evidence_version", kEvidenceVersion},
      {"program_version", ProgramVersion()},
      {"schema_version", kSchemaVersion},
      {"exported", db.Query("SELECT strftime('%Y-%m-%dT%H:%M:%SZ')").Expect().Text()},
      {"campaigns", Evidence::array()}};
  for (const int64_t id : campaigns) manifest["campaigns"].push_back(CampaignEvidence(db, id));
  return manifest.dump(1);
}

std::string PlanJson(Database& db, int64_t block) {
  const collatz::Plan plan = collatz::LoadPlan(db, block);
  Cursor row = db.Query("SELECT campaign, revision FROM v_blocks WHERE block = ?", {block});
  return Evidence{{"block", block},
                  {"campaign", row.Expect().Int()},
                  {"revision", row.Int()},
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
                  {"staircase", StairsEvidence(plan.staircase.stairs, 1, kStartLimit)}}
      .dump();
}

}  // namespace hailstone
