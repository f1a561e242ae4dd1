#include "server/collatz/plans.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "common/collatz/codec.h"
#include "common/collatz/layout.h"
#include "server/campaigns.h"
#include "server/scheduling/spans.h"
#include "server/trust/audits.h"

namespace hailstone::collatz {
namespace {

constexpr size_t kMaxCachedPlans = 256;

// Gives a laid-out block its threshold and its staircase, which is complete below `frontier`.
Plan CompletePlan(Context& context, const Search& search, Plan plan, Uint128 frontier) {
  const Question& question = search.question;
  std::vector<Stair> stairs = KnownStairs(context.db, search, plan.lo);
  plan.steps = question.steps;
  plan.min_delay = stairs.empty() ? 0 : stairs.back().delay + 1;
  if (question.min_delay) {
    // A listing finds the records too, which are its own staircase. Above a gap they are no use.
    const auto asked = static_cast<uint32_t>(*question.min_delay);
    plan.min_delay = search.HasGap() ? asked : std::min(plan.min_delay, asked);
    plan.delta_n = 0;
  }
  plan.records_only = plan.mod9 = !question.IsListing();
  if (plan.engine == Engine::kBounded) {
    std::erase_if(stairs, [&](const Stair& stair) { return stair.n >= frontier; });
    plan.staircase = {std::move(stairs), frontier};
    const Rules rules(plan);
    const double density = rules.AliveShare(rules.LastStep());
    plan.lists_witnesses =
        density <= context.policy.max_witness_density ||
        density * static_cast<double>(plan.hi - plan.lo) <= context.policy.max_witnesses_per_block;
  }
  return plan;
}

void StorePlan(Context& context, int64_t campaign, const Plan& plan, TaskRange tasks,
               int64_t revision) {
  OrFail(ValidatePlan(plan));
  BlockRow block;
  block.campaign = campaign;
  block.position = plan.lo;
  block.tasks = tasks;
  block.task_work =
      static_cast<double>(plan.hi - plan.lo) / static_cast<double>(plan.geometry.TaskCount());
  context.db.Run("INSERT INTO collatz_blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                 {spans::AddBlock(context, block), revision, ToDecimal(plan.block), plan.hi,
                  plan.geometry.k, plan.geometry.task_size, plan.geometry.task_size_kernel2,
                  Blob{ToProto(plan).SerializeAsString()}});
}

std::optional<Plan> NextPlan(Context& context, const Search& search) {
  const Question& question = search.question;
  const Uint128 lo = search.planned_to;
  if (lo >= question.hi) return std::nullopt;
  if (question.selection) {
    return PlanTask(*question.selection,
                    lo / FromProto(question.selection->geometry()).BlockSize());
  }
  const Uint128 searched_to = SearchedTo(context.db, search);
  if (lo > 2 * searched_to) return std::nullopt;
  // No bound can be had from a table that ends below the floor, or if even 1 has been withheld.
  const bool stranded = (search.HasGap() && search.basis.frontier <= kDefaultFloor) ||
                        KnownStairs(context.db, search, 2).empty();
  Plan plan = LayOutBlock(lo, question.hi, stranded ? Engine::kExhaustive : question.engine);
  plan = CompletePlan(context, search, plan, search.HasGap() ? search.basis.frontier : searched_to);
  FitTasksToWork(plan);
  if (const uint32_t bits = context.policy.task_bits; bits != 0) {
    plan.geometry.k = std::max(plan.geometry.k, bits);
    plan.geometry.task_size = plan.geometry.k - bits;
  }
  return plan;
}

void ReviseBlock(Context& context, const Search& search, int64_t id, const Plan& old) {
  const BlockRow block = spans::LoadBlock(context, id);
  spans::Supersede(context, block);
  for (const int64_t audit :
       context.db.Ints("SELECT a.id FROM audits a JOIN leases l ON l.id = a.target "
                       "WHERE a.state = 'open' AND l.block = ?",
                       {id})) {
    audits::SetState(context, audit, "cancelled");
  }
  StorePlan(context, search.id, CompletePlan(context, search, old, old.staircase.frontier),
            block.tasks,
            context.db.Int("SELECT revision + 1 FROM collatz_blocks WHERE block = ?", {id}));
  campaigns::Refresh(context, search.id);
  spdlog::warn("campaign {}: the block from {} leaned on a staircase that was too low, and reopens",
               search.id, ToDecimal(old.lo));
}

}  // namespace

std::shared_ptr<const FrozenPlan> PlanCache::Get(Database& db, int64_t block) {
  const std::string key = db.Query("SELECT key FROM blocks WHERE id = ?", {block}).Expect().Text();
  if (const auto cached = plans_.find(key); cached != plans_.end()) return cached->second;
  if (plans_.size() >= kMaxCachedPlans) plans_.clear();
  const Plan plan = LoadPlan(db, block);
  return plans_[key] = std::make_shared<FrozenPlan>(FrozenPlan{ToProto(plan), plan, Rules(plan)});
}

Plan LoadPlan(Database& db, int64_t block) {
  absl::StatusOr<Plan> plan =
      FromProto(db.Query("SELECT plan FROM collatz_blocks WHERE block = ?", {block})
                    .Expect()
                    .Parsed<v1::CollatzPlan>());
  if (plan.ok()) return *std::move(plan);
  throw Failure(absl::DataLossError("the plan of block " + std::to_string(block) +
                                    " is damaged: " + std::string(plan.status().message())));
}

bool IsAmong(const Plan& plan, TaskRange tasks, Uint128 n) {
  return n >= plan.lo && n < plan.hi &&
         tasks.Contains(static_cast<int64_t>(plan.geometry.TaskOf(n)));
}

bool PlanNextBlock(Context& context, int64_t campaign) {
  const Search search = LoadSearch(context.db, campaign);
  const std::optional<Plan> plan = NextPlan(context, search);
  if (!plan) return false;
  TaskRange tasks{0, static_cast<int64_t>(plan->geometry.TaskCount())};
  if (const auto& selection = search.question.selection) {
    tasks = {static_cast<int64_t>(selection->first_task()),
             static_cast<int64_t>(selection->last_task()) + 1};
  }
  StorePlan(context, campaign, *plan, tasks, /*revision=*/1);
  context.db.Run("UPDATE collatz_campaigns SET planned_to = ? WHERE campaign = ?",
                 {plan->hi, campaign});
  return true;
}

bool IsContradictedBy(const Plan& plan, const Stair& record) {
  return plan.engine == Engine::kBounded && record.n < plan.staircase.frontier &&
         std::ranges::none_of(plan.staircase.stairs, [&](const Stair& stair) {
           return stair.n <= record.n && stair.delay >= record.delay;
         });
}

void ReviseBlocksAbove(Context& context, int64_t campaign, const Stair& record) {
  Database& db = context.db;
  for (const int64_t id : db.Ints("SELECT campaign FROM collatz_campaigns WHERE campaign = ?1 OR "
                                  "(basis_campaign = ?1 AND basis_frontier > ?2)",
                                  {campaign, record.n})) {
    if (id != campaign) DropStairsBeatenBy(db, id, record);
    for (const int64_t block :
         db.Ints("SELECT id FROM blocks WHERE campaign = ? AND for_worker = 0 "
                 "AND position > ? AND NOT superseded",
                 {id, record.n})) {
      const Plan plan = LoadPlan(db, block);
      if (IsContradictedBy(plan, record)) ReviseBlock(context, LoadSearch(db, id), block, plan);
    }
  }
}

}  // namespace hailstone::collatz
