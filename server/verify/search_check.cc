#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/collatz/codec.h"
#include "common/collatz/published.h"
#include "server/collatz/blocks.h"
#include "server/collatz/stages.h"
#include "server/verify/search_checks.h"

namespace hailstone::collatz {
namespace {

// ValidatePlan holds a plan to the proof of its own rules. They must also be rules of this search.
bool HasRulesOf(const Scope& scope, const Plan& plan) {
  const bool has_its_engine = plan.engine == scope.engine || plan.engine == Engine::kExhaustive ||
                              (plan.engine == Engine::kBounded && scope.engine == Engine::kCensus);
  return has_its_engine && QuantityOf(plan) == scope.quantity() &&
         (!IsDescent(plan.engine) || plan.min_delay == 0);
}

class SearchChecker {
 public:
  SearchChecker(const Ledger& ledger, CampaignId campaign, const Complaint& complain)
      : ledger_(ledger),
        search_(LoadSearch(ledger, campaign)),
        stairs_(StairsOf(ledger, search_)),
        complain_(complain) {}

  void CheckQuestion() {
    const Scope& scope = search_.scope();
    const CampaignRow campaign = ledger_.campaigns.Load(search_.id);
    const bool is_open_ended = search_.job.to().empty() && !search_.question->ChosenTasks();
    const double work = static_cast<double>(scope.hi - scope.lo) * search_.question->CoveredShare();
    if (!Invariants(ledger_).HasCopyOf(search_.id, *search_.question) ||
        campaign.work_total != (is_open_ended ? 0 : work)) {
      complain_("its range or question is not that of its job");
    }
    if (const Uint128 searched_to = SearchedTo(ledger_, PartsOf(ledger_, search_).back());
        campaign.state == CampaignState::kDone && searched_to < scope.hi) {
      Complain("it is called done, and is searched only to", searched_to);
    }
  }

  void CheckBasis() {
    if (IsBasisFounded()) return;
    Complain("nothing bears out the records that it assumes below", search_.basis.frontier);
  }

  void CheckBlocks() {
    Uint128 next = search_.scope().lo;
    for (const BlockId block : ledger_.coverage.BlocksAbove(search_.id, 0)) {
      const Plan plan = LoadPlan(ledger_, block);
      if (plan.lo != next) Complain("the blocks have a gap or an overlap at", next);
      next = plan.hi;
      CheckPlan(ledger_.coverage.Load(block), plan);
    }
    if (next != search_.planned_to || next > search_.scope().hi) {
      Complain("the blocks end in the wrong place, at", next);
    }
  }

  void CheckHits() {
    std::vector<ScoredStart> derived = StairsBelow(search_.scope().lo);
    const std::vector<ScoredStart> known = ledger_.stairs.Known(search_.quantity());
    ledger_.findings.ForEachHit(search_.id, [&](const HitRow& hit) {
      const std::optional<Delays> delays = search_.question->Evaluate(hit.n, Plan());
      if (delays != hit.delays) Complain("a wrong delay is stored for", hit.n);
      if (hit.n < search_.scope().lo || hit.n >= search_.planned_to) {
        Complain("no block holds the hit", hit.n);
      }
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
  void CompareWithKnownStarts(const ProvedRanges& proved) {
    if (ledger_.campaigns.Load(search_.id).state == CampaignState::kCancelled) return;
    if (const std::optional<ScoredStart> lacked =
            Certainty(ledger_, search_, proved).refutation()) {
      Complain(lacked->n < search_.scope().lo ? "cancel it, for the records that it assumes lack"
                                              : "the search has passed the known record",
               lacked->n);
    }
  }

 private:
  std::vector<ScoredStart> StairsBelow(Uint128 limit) const {
    return {stairs_.begin(), std::ranges::lower_bound(stairs_, limit, {}, &ScoredStart::n)};
  }

  // Whether its source says what the campaign takes from it, and reaches as far.
  bool IsBasisFounded() const {
    const Basis& basis = search_.basis;
    const Uint128 lo = search_.scope().lo;
    if (lo == 1 || !search_.question->LeansOnRecords()) {
      return basis.source == BasisSource::kNone && basis.frontier == 1 && !basis.campaign;
    }
    if (basis.frontier > lo) return false;
    if (basis.source == BasisSource::kLedger && basis.campaign) {
      const RangeSearch proof = LoadSearch(ledger_, *basis.campaign);
      return proof.scope().lo == 1 && proof.quantity() == search_.quantity() &&
             proof.planned_to >= basis.frontier;
    }
    const RecordTable table =
        Below(search_.job.has_published() ? OrFail(TableFromProto(search_.job.published()))
                                          : PublishedTable(search_.quantity()),
              basis.frontier);
    return basis.source == BasisSource::kPublished && !basis.campaign &&
           table.frontier == basis.frontier && table.records == basis.published;
  }

  void CheckPlan(const BlockRow& block, const Plan& plan) {
    const Question& question = *search_.question;
    RecordsBelow known{StairsBelow(plan.lo), search_.HasGap() ? search_.basis.frontier : plan.lo,
                       search_.HasGap()};
    if (const auto row = ledger_.censuses.Load(search_.id)) known.census = row->census;
    const BlockRow due = BlockOf(question, plan);
    if (block.position != due.position || block.tasks != due.tasks ||
        block.task_work != due.task_work || !Invariants(ledger_).HasCopyOf(block.id, plan)) {
      Complain("the range or the tasks are not the plan's in the block from", plan.lo);
    }
    if (!HasRulesOf(search_.scope(), plan)) {
      Complain("the rules are of another kind of search in the block from", plan.lo);
    }
    if (plan.step_budget != kDefaultStepBudget) {
      Complain("the step budget is not the usual one in the block from", plan.lo);
    }
    if (!question.IsAnsweredBy(plan, known)) {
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

  void Complain(const char* problem, Uint128 n) {
    complain_(absl::StrCat(problem, " ", ToDecimal(n)));
  }

  const Ledger& ledger_;
  const RangeSearch search_;
  const std::vector<ScoredStart> stairs_;
  const Complaint& complain_;
};

}  // namespace

void CheckSearch(const Ledger& ledger, CampaignId campaign, const ProvedRanges& proved,
                 const Complaint& complain) {
  SearchChecker checker(ledger, campaign, complain);
  checker.CheckQuestion();
  checker.CheckBasis();
  checker.CheckBlocks();
  checker.CheckHits();
  checker.CompareWithKnownStarts(proved);
  CheckAttempts(ledger, campaign, complain);
}

}  // namespace hailstone::collatz
