#include "server/verify/search_check.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "server/collatz/blocks.h"
#include "server/collatz/certainty.h"
#include "server/collatz/findings.h"
#include "server/collatz/omissions.h"
#include "server/collatz/plausibility.h"

namespace hailstone::collatz {
namespace {

class SearchChecker {
 public:
  SearchChecker(const Ledger& ledger, CampaignId campaign,
                const std::function<void(std::string)>& complain)
      : ledger_(ledger),
        search_(LoadSearch(ledger, campaign)),
        stairs_(StairsOf(ledger, search_)),
        complain_(complain) {}

  void CheckBlocks() {
    Uint128 next = search_.scope().lo;
    for (const BlockId block : ledger_.coverage.BlocksAbove(search_.id, 0)) {
      const Plan plan = LoadPlan(ledger_, block);
      if (plan.lo != next) Complain("the blocks have a gap or an overlap at", next);
      next = plan.hi;
      CheckPlan(ledger_.coverage.Load(block), plan);
    }
    if (next != search_.planned_to) Complain("the blocks end early, at", next);
  }

  void CheckHits() {
    std::vector<ScoredStart> derived = StairsBelow(search_.scope().lo);
    const std::vector<ScoredStart> known = ledger_.stairs.Known(search_.quantity());
    ledger_.findings.ForEachHit(search_.id, [&](const HitRow& hit) {
      const std::optional<Delays> delays = search_.question->Evaluate(hit.n, Plan());
      if (delays != hit.delays) Complain("a wrong delay is stored for", hit.n);
      if (!delays) return;
      const ScoredStart start{hit.n, ScoreOf(search_.quantity(), hit.n, *delays)};
      if (Reaches(derived, start)) return;
      derived.push_back(start);
      if (!Reaches(known, start)) Complain("the known starts lack the hit", hit.n);
    });
    const auto [ours, stored] = std::ranges::mismatch(derived, stairs_);
    if (ours != derived.end() || stored != stairs_.end()) {
      Complain("the records do not follow from the hits at",
               ours != derived.end() ? ours->n : stored->n);
    }
  }

  // The published table is no answer, but a verified range that lacks one of its records has
  // skipped it. Once cancelled, a refuted campaign stays as a record of what happened.
  void CompareWithKnownStarts() {
    if (ledger_.campaigns.Load(search_.id).state == CampaignState::kCancelled) return;
    if (const std::optional<ScoredStart> lacked = Certainty(ledger_, search_).refutation()) {
      Complain(lacked->n < search_.scope().lo ? "cancel it, for the records that it assumes lack"
                                              : "the search has passed the known record",
               lacked->n);
    }
  }

  void CheckAttempts() {
    Arithmetic arithmetic(std::make_shared<ResultCache>());
    CountEvidence total;
    for (const LeaseId id : ledger_.leases.OfCampaign(search_.id)) {
      const LeaseRow lease = ledger_.leases.Load(id);
      const auto frozen = FrozenPlanOf(ledger_, arithmetic, lease.block);
      if (lease.id == lease.origin) CheckWitnesses(*frozen, lease);
      if (ledger_.coverage.Load(lease.block).superseded) continue;
      if (const std::optional<std::string> fault = FindFault(ledger_, *frozen, lease)) {
        complain_(absl::StrFormat("campaign %d: attempt %d is wrong: %s", search_.id.value,
                                  id.value, *fault));
      } else if (!lease.voided() && !lease.audit) {
        const CountEvidence count =
            WeighCount(*frozen, CountedIn(ledger_, *frozen, lease, lease.reported));
        total.expected += count.expected;
        total.seen += count.seen;
      }
    }
    if (IsImpossibleTotal(total)) {
      complain_(absl::StrFormat("campaign %d: its attempts hold only %.0f%% of the witnesses due",
                                search_.id.value, 100 * total.seen / total.expected));
    }
  }

 private:
  std::vector<ScoredStart> StairsBelow(Uint128 limit) const {
    return {stairs_.begin(), std::ranges::lower_bound(stairs_, limit, {}, &ScoredStart::n)};
  }

  void CheckPlan(const BlockRow& block, const Plan& plan) {
    const Question& question = *search_.question;
    RecordsBelow known{StairsBelow(plan.lo), search_.HasGap() ? search_.basis.frontier : plan.lo,
                       search_.HasGap()};
    if (const auto row = ledger_.censuses.Load(search_.id)) known.census = row->census;
    const TaskRange all{0, static_cast<int64_t>(plan.geometry.TaskCount())};
    if (!question.IsAnsweredBy(plan, known) ||
        block.tasks != question.ChosenTasks().value_or(all)) {
      Complain(known.census ? "the census's curve and ceiling are not served by the block from"
                            : "the question is not answered by the block from",
               plan.lo);
    }
    if (plan.staircase.frontier > known.frontier ||
        std::ranges::any_of(
            stairs_, [&](const ScoredStart& record) { return IsContradictedBy(plan, record); })) {
      Complain("the staircase is too low in the block from", plan.lo);
    }
  }

  void CheckWitnesses(const FrozenPlan& frozen, const LeaseRow& lease) {
    const std::vector<Uint128> witnesses = ledger_.findings.WitnessesOf(lease.id);
    for (const Uint128 n : witnesses) {
      if (!frozen.Holds({lease.reported.first, lease.end_task}, n) ||
          !frozen.rules->IsAlive(n, lease.witness_steps)) {
        Complain("a false witness is stored:", n);
      }
    }
    const std::vector<HitRow> owed = HitsAmong(frozen, witnesses);
    if (owed.empty()) return;
    const std::vector<HitRow> stored = ledger_.findings.HitsOf(lease.id);
    for (const HitRow& hit : owed) {
      // A record search need not keep a hit that a smaller one matches.
      const bool matched =
          frozen.plan.records_only && hit.delays &&
          Reaches(stairs_, {hit.n, ScoreOf(search_.quantity(), hit.n, *hit.delays)});
      if (!matched && !std::ranges::binary_search(stored, hit.n, {}, &HitRow::n)) {
        Complain("the hits lack the witness", hit.n);
      }
    }
  }

  void Complain(const char* problem, Uint128 n) {
    complain_(absl::StrFormat("campaign %d: %s %s", search_.id.value, problem, ToDecimal(n)));
  }

  const Ledger& ledger_;
  const RangeSearch search_;
  const std::vector<ScoredStart> stairs_;
  const std::function<void(std::string)>& complain_;
};

}  // namespace

void CheckSearch(const Ledger& ledger, CampaignId campaign,
                 const std::function<void(std::string)>& complain) {
  SearchChecker checker(ledger, campaign, complain);
  checker.CheckBlocks();
  checker.CheckHits();
  checker.CompareWithKnownStarts();
  checker.CheckAttempts();
}

}  // namespace hailstone::collatz
