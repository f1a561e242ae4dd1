#include "server/collatz/planner.h"

#include "server/collatz/evidence.h"
#include "server/collatz/plans.h"
#include "server/collatz/submission.h"
#include "server/collatz/views.h"

namespace hailstone::collatz {
namespace {

class SearchPlanner final : public Planner {
 public:
  explicit SearchPlanner(Context& context) : context_(context) {}

  int64_t Submit(const v1::SubmitRequest& request) override {
    return SubmitSearch(context_, request);
  }

  void Extend(const CampaignRow& campaign, const std::string& to) override {
    ExtendSearch(context_, campaign.id, to);
  }

  bool OpenBlock(const CampaignRow& campaign, const WorkerRow& /*worker*/) override {
    return PlanNextBlock(context_, campaign.id);
  }

  bool IsComplete(const CampaignRow& campaign) override {
    return context_.db.Exists(
        "SELECT 1 FROM collatz_campaigns WHERE campaign = ?1 AND planned_to >= hi AND NOT EXISTS ("
        "SELECT 1 FROM blocks INDEXED BY unsearched_blocks WHERE campaign = ?1 "
        "AND tasks_unreported > 0 AND NOT superseded)",
        {campaign.id});
  }

  double FirstLeaseWork(const BlockRow& block) override {
    // The exhaustive engine covers some hundreds of times fewer numbers a second.
    const bool bounded = PlanOf(block.id)->plan.engine == Engine::kBounded;
    return context_.policy.first_lease_numbers / (bounded ? 1 : 64);
  }

  uint32_t WriteOrder(const BlockRow& block, TaskRange tasks, v1::Lease& lease) override {
    const auto frozen = PlanOf(block.id);
    // Checksums can be compared only if every attempt takes them at the same step.
    const uint32_t steps =
        frozen->plan.lists_witnesses
            ? frozen->rules.WitnessSteps(block.WorkOf(tasks), context_.policy.witnesses_per_lease)
            : frozen->rules.LastStep();
    *lease.mutable_collatz()->mutable_plan() = frozen->message;
    lease.mutable_collatz()->set_witness_steps(steps);
    return steps;
  }

  Assessment Accept(const LeaseRow& lease, const v1::Progress& progress) override {
    return {.falsehood = TakeFindings(context_, *PlanOf(lease.block), lease, progress)};
  }

  std::optional<std::string> FindOmission(const LeaseRow& finder,
                                          const LeaseRow& suspect) override {
    return FindOmittedStart(context_.db, *PlanOf(finder.block), finder, suspect);
  }

  Evidence WeighEvidence(const LeaseRow& lease) override {
    return CountWitnesses(context_.db, *PlanOf(lease.block), lease);
  }

  void Describe(const CampaignRow& campaign, v1::Campaign& description) override {
    *description.mutable_collatz() =
        DescribeProgress(context_, campaign.id, /*open_ended=*/description.work_total() == 0);
  }

  void Describe(const LeaseRow& lease, v1::Result& description) override {
    Cursor row = context_.db.Query(
        "SELECT task_id_kernel2, position, task_work, superseded, "
        "EXISTS (SELECT 1 FROM audits WHERE (target = ?1 OR id = ?2) AND state = 'agreed') "
        "FROM collatz_blocks JOIN blocks ON id = block WHERE block = ?3",
        {lease.id, lease.audit, lease.block});
    description.set_task_id_kernel2(row.Expect().Text());
    description.set_block_start(ToDecimal(row.Wide()));
    description.set_numbers(row.Real() * static_cast<double>(lease.reported.size()));
    const bool voided = row.Bool() || lease.voided();
    const char* verdict = row.Bool() ? "confirmed" : "reported";
    description.set_verdict(voided ? "void" : lease.active() ? "running" : verdict);
  }

 private:
  std::shared_ptr<const FrozenPlan> PlanOf(int64_t block) { return plans_.Get(context_.db, block); }

  Context& context_;
  PlanCache plans_;
};

}  // namespace

std::unique_ptr<Planner> MakePlanner(Context& context) {
  return std::make_unique<SearchPlanner>(context);
}

}  // namespace hailstone::collatz
