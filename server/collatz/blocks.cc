#include "server/collatz/blocks.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "common/collatz/layout.h"
#include "server/campaigns/campaigns.h"
#include "server/collatz/census_campaign.h"
#include "server/collatz/certainty.h"
#include "server/collatz/frozen_plan.h"

namespace hailstone::collatz {
namespace {

void CutByPolicy(Plan& plan, const Policy& policy) {
  plan.geometry.k = std::max(plan.geometry.k, policy.task_bits);
  CutIntoTasks(plan, policy.least_sliced_numbers);
  if (policy.task_bits != 0) plan.geometry.task_size = plan.geometry.k - policy.task_bits;
}

// Has the question complete a block that is laid out, and settles what follows from its rules. A
// revision keeps its tasks.
std::shared_ptr<const FrozenPlan> Freeze(const Context& context, const RangeSearch& search,
                                         Plan plan, const RecordsBelow& known, bool is_revision) {
  search.question->CompletePlan(plan, known);
  OrFail(ValidatePlan(plan));
  plan.lists_witnesses =
      ListsWitnesses(plan, EndOfHead(context.ledger, search.id), context.policy.witness_limits);
  if (!is_revision && !search.question->ChosenTasks()) CutByPolicy(plan, context.policy);
  return std::make_shared<const FrozenPlan>(plan, search.question);
}

RecordsBelow KnownForPlan(Context& context, const RangeSearch& search, Uint128 lo) {
  RecordsBelow known = KnownBelow(context.ledger, search, lo);
  if (known.census) {
    std::ranges::copy(AsScored(RecordsAmong(ExamplesOf(context, *known.census)->Below(lo))),
                      std::back_inserter(known.stairs));
  }
  return known;
}

void ReviseContradictedBlocks(Context& context, CampaignId campaign, const ScoredStart& record) {
  for (const BlockId block : context.ledger.coverage.BlocksAbove(campaign, record.n)) {
    const Plan plan = LoadPlan(context.ledger, block);
    if (IsContradictedBy(plan, record)) {
      ReviseBlock(context, LoadSearch(context.ledger, campaign), block,
                  "leaned on a staircase that was too low");
    }
  }
}

}  // namespace

BlockRow BlockOf(const Question& question, const Plan& plan) {
  const auto tasks = static_cast<int64_t>(plan.geometry.TaskCount());
  BlockRow block;
  block.position = plan.lo;
  block.tasks = question.ChosenTasks().value_or(TaskRange{0, tasks});
  block.task_work = static_cast<double>(plan.hi - plan.lo) / static_cast<double>(tasks);
  return block;
}

BlockId AddBlock(Context& context, CampaignId campaign,
                 const std::shared_ptr<const FrozenPlan>& frozen, int64_t revision) {
  const Plan& plan = frozen->plan;
  OrFail(ValidatePlan(plan));
  BlockRow block = BlockOf(*frozen->question, plan);
  block.campaign = campaign;
  block.key = context.RandomHex(1);
  const BlockId id = context.ledger.coverage.Add(block);
  context.ledger.searches.AddPlan(id, plan, revision);
  context.arithmetic.Put(block.key, frozen);  // For FrozenPlanOf.
  return id;
}

bool PlanNextBlock(Context& context, const CampaignRow& campaign) {
  Ledger& ledger = context.ledger;
  const RangeSearch search = LoadSearch(ledger, campaign.id);
  const Uint128 lo = search.planned_to;
  if (lo >= search.scope().hi) return false;
  RecordsBelow known;
  if (search.question->LeansOnRecords()) {
    // Further ahead, the staircase would prune too little. A census prunes by its curve.
    if (!search.IsCensus() && lo > 2 * SearchedTo(ledger, search)) return false;
    if (RefuteAssumption(ledger, search)) return false;
    known = KnownForPlan(context, search, lo);
  }
  Plan plan = search.question->LayOut(lo, known);
  const auto frozen = Freeze(context, search, plan, known, /*is_revision=*/false);
  AddBlock(context, campaign.id, frozen, /*revision=*/1);
  ledger.searches.SetPlannedTo(campaign.id, frozen->plan.hi);
  return true;
}

void WithdrawBlock(Ledger& ledger, const BlockRow& block) {
  ledger.coverage.Supersede(block);
  for (const AuditId audit : ledger.audits.OpenIn(block.id)) {
    ledger.audits.SetState(audit, AuditState::kCancelled);
  }
}

void ReviseBlock(Context& context, const RangeSearch& search, BlockId id, const char* why) {
  Ledger& ledger = context.ledger;
  const Plan old = LoadPlan(ledger, id);
  RecordsBelow known = KnownForPlan(context, search, old.lo);
  if (!search.IsCensus()) known.frontier = old.staircase.frontier;
  const auto revised = Freeze(context, search, old, known, /*is_revision=*/true);
  WithdrawBlock(ledger, ledger.coverage.Load(id));
  AddBlock(context, search.id, revised, ledger.searches.LoadPlan(id).revision + 1);
  campaigns::Refresh(context, search.id);
  spdlog::warn("campaign {}: the block from {} {}, and reopens", search.id.value, ToDecimal(old.lo),
               why);
}

bool IsContradictedBy(const Plan& plan, const ScoredStart& record) {
  return plan.engine != Engine::kExhaustive && record.n < plan.staircase.frontier &&
         !Reaches(AsScored(plan.staircase.stairs), record);
}

void ReviseBlocksAbove(Context& context, CampaignId campaign, const ScoredStart& record) {
  ReviseContradictedBlocks(context, campaign, record);
  for (const CampaignId dependent : context.ledger.searches.BasedOn(campaign, record.n)) {
    context.ledger.stairs.DropBeatenBy(dependent, record);
    ReviseContradictedBlocks(context, dependent, record);
  }
}

}  // namespace hailstone::collatz
