#include "server/collatz/planner.h"

#include "server/collatz/blocks.h"
#include "server/collatz/census_campaign.h"
#include "server/collatz/certainty.h"
#include "server/collatz/findings.h"
#include "server/collatz/omissions.h"
#include "server/collatz/plausibility.h"
#include "server/collatz/repeats.h"
#include "server/collatz/stages.h"
#include "server/collatz/submission.h"
#include "server/collatz/views.h"
#include "server/collatz/walk_findings.h"
#include "server/collatz/walk_leases.h"
#include "server/collatz/walk_pieces.h"
#include "server/collatz/witnesses.h"

namespace hailstone::collatz {
namespace {

// Of each lease of a listing. They cost the writer a tenth of a millisecond.
constexpr int kSpotChecks = 64;
// The exhaustive engine covers some hundreds of times fewer numbers a second.
constexpr double kExhaustiveSlowness = 64;

bool IsWalk(const Ledger& ledger, BlockId block) { return ledger.coverage.Load(block).is_walk; }

class RangeSearchPlanner final : public Planner {
 public:
  CampaignId Submit(Context& context, const v1::SubmitRequest& request) const override {
    return SubmitSearch(context, request);
  }

  void Extend(Context& context, const CampaignRow& campaign, const std::string& to) const override {
    ExtendSearch(context, campaign.id, to);
  }

  bool OpenBlock(Context& context, const CampaignRow& campaign,
                 const WorkerRow& /*worker*/) const override {
    return PrepareNextBlock(context, LoadSearch(context.ledger, campaign.id)) &&
           PlanNextBlock(context, campaign);
  }

  // A walk covers no numbers, so it would earn a newcomer no approval.
  bool SuitsNewcomers(const Ledger& ledger, BlockId block) const override {
    return !IsWalk(ledger, block) && ledger.searches.LoadPlan(block).plan.lists_witnesses();
  }

  bool MaySuitNewcomers(const Context& context, const CampaignRow& campaign) const override {
    return LoadSearch(context.ledger, campaign.id).scope().engine != Engine::kExhaustive ||
           EndOfHead(context.ledger, campaign.id) > context.policy.witness_limits.past;
  }

  // Only while nobody is on it: one worker is enough for a small search, and the rest of a fleet
  // comes as its leases end.
  bool IsWaitingFor(Context& context, const CampaignRow& campaign,
                    const WorkerRow& worker) const override {
    const Ledger& ledger = context.ledger;
    if (!worker.CanDo(campaign) || worker.focused || worker.unapproved ||
        ledger.workers.HasDeclined(worker.id, campaign.id) ||
        ledger.leases.CountActive(campaign.id) > 0 ||
        !ledger.campaigns.StagesOf(campaign.id).empty()) {
      return false;
    }
    return ledger.coverage.LowestUnsearched(campaign.id) ||
           (!ledger.searches.IsWhollyPlanned(campaign.id) &&
            !RefuteAssumption(ledger, LoadSearch(ledger, campaign.id)));
  }

  bool WaitsForChores(const Ledger& ledger, const CampaignRow& campaign) const override {
    const std::optional<Uint128> settled_to = ledger.censuses.SettledTo(campaign.id);
    if (!settled_to) return false;
    return ledger.censuses.HeldAt(campaign.id) ||
           *settled_to < ReadyTo(ledger, ledger.searches.Load(campaign.id));
  }

  Suspicions Conclude(Context& context, const CampaignRow& campaign) const override {
    return SettleCensus(context, LoadSearch(context.ledger, campaign.id));
  }

  std::shared_ptr<Chore> TakeChore(Context& context, const CampaignRow& campaign,
                                   bool brief) const override {
    return TakeWalkChore(context, campaign, brief);
  }

  bool IsComplete(Context& context, const CampaignRow& campaign) const override {
    return !context.ledger.coverage.LowestUnsearched(campaign.id) &&
           IsPlannedToItsEnd(context.ledger, campaign.id);
  }

  double FirstLeaseWork(Context& context, const BlockRow& block) const override {
    const bool exhaustive = FrozenPlanOf(context, block.id)->plan.engine == Engine::kExhaustive;
    return context.policy.first_lease_numbers / (exhaustive ? kExhaustiveSlowness : 1);
  }

  double TasksPerLease(Context& context, const BlockRow& block,
                       const WorkerRow& worker) const override {
    return WalkTasksPerLease(context, block, worker.id);
  }

  uint32_t WriteOrder(Context& context, const BlockRow& block, TaskRange tasks,
                      v1::Lease& lease) const override {
    if (block.is_walk) return WriteWalkOrder(context, block, tasks, lease);
    const auto frozen = FrozenPlanOf(context, block.id);
    // Checksums can be compared only if every attempt takes them at the same step.
    const uint32_t steps =
        frozen->plan.lists_witnesses
            ? ChooseWitnessSteps(*frozen, block.WorkOf(tasks), context.policy.witnesses_per_lease)
            : frozen->rules->LastStep();
    *lease.mutable_collatz()->mutable_plan() = frozen->message;
    lease.set_halvings(HalvingsAt(*frozen, steps));
    lease.mutable_collatz()->set_witness_steps(steps - lease.halvings());
    return steps;
  }

  Examination Examine(Context& context, const LeaseRow& lease,
                      const v1::Progress& progress) const override {
    return (IsWalk(context.ledger, lease.block) ? ExamineWalk : ExamineFindings)(context, lease,
                                                                                 progress);
  }

  std::optional<std::string> FindOmission(Context& context, const LeaseRow& finder,
                                          const LeaseRow& suspect) const override {
    if (IsWalk(context.ledger, suspect.block)) {
      return FindWalkOmission(context.ledger, context.walk_blocks, finder, suspect);
    }
    return collatz::FindOmission(context.ledger, *FrozenPlanOf(context, finder.block), finder,
                                 suspect);
  }

  std::optional<std::string> FindKnownOmission(Context& context,
                                               const LeaseRow& suspect) const override {
    if (IsWalk(context.ledger, suspect.block)) return std::nullopt;
    return collatz::FindKnownOmission(context.ledger, *FrozenPlanOf(context, suspect.block),
                                      suspect, kSpotChecks, context.random());
  }

  CountEvidence WeighCount(Context& context, const LeaseRow& lease) const override {
    if (IsWalk(context.ledger, lease.block)) {
      return WeighWalkCount(context.ledger, context.walk_blocks, lease);
    }
    const auto frozen = FrozenPlanOf(context, lease.block);
    return collatz::WeighCount(*frozen, CountedIn(context.ledger, *frozen, lease, lease.reported));
  }

  std::optional<std::string> Review(Context& context, const LeaseRow& lease) const override {
    const Ledger& ledger = context.ledger;
    const auto frozen = FrozenPlanOf(context, lease.block);
    if (lease.id == lease.origin) {
      StoreHits(context, *frozen, lease, HitsAmong(*frozen, ledger.findings.WitnessesOf(lease.id)));
    }
    if (ledger.coverage.Load(lease.block).superseded) return std::nullopt;
    return FindFault(ledger, *frozen, lease);
  }

  void Describe(Context& context, const CampaignRow& campaign,
                v1::Campaign& description) const override {
    DescribeSearch(context.ledger, campaign, description);
    description.set_work_computed_twice(WorkComputedTwice(context.ledger, campaign));
    description.set_work_untrusted_once(WorkUntrustedOnce(context.ledger, campaign));
  }

  void Describe(Context& context, const LeaseRow& lease, v1::Result& description) const override {
    DescribeAttempt(context.ledger, lease, description);
  }
};

}  // namespace

const Planner& RangePlanner() {
  static const RangeSearchPlanner kPlanner;
  return kPlanner;
}

}  // namespace hailstone::collatz
