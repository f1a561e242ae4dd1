#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/census/curve_choice.h"
#include "common/collatz/rule_set.h"
#include "server/collatz/census_campaign.h"
#include "server/verify/search_checks.h"

namespace hailstone::collatz {
namespace {

// About three seconds. The estimate is rough, so the walk is cut off only at twice as many.
constexpr uint64_t kForksToRepeat = 200'000'000;

// The census of the starts below `end`. If its walk is too long, the ceiling comes down and then
// the curve goes up, which leaves the longest runners.
Census NarrowedForRepeat(Census census, Uint128 end) {
  constexpr uint32_t kLift = 8;
  constexpr int kMostNarrowings = 200;
  census.curve = census.curve.Through(end);
  census.reach = end;
  for (int i = 0; i < kMostNarrowings && EstimateForks(census) > kForksToRepeat; ++i) {
    if (census.ceiling_height > 2) {
      --census.ceiling_height;
    } else {
      for (Knot& knot : census.curve.knots) knot.delay += kLift;
    }
  }
  return census;
}

class CensusChecker {
 public:
  CensusChecker(const Ledger& ledger, const RangeSearch& search, CensusRow row,
                const Complaint& complain)
      : ledger_(ledger),
        search_(search),
        census_(std::move(row.census)),
        walk_reach_(row.walk_reach),
        settled_to_(row.settled_to),
        verified_to_(VerifiedTo(ledger, search)),
        least_(ledger.censuses.Least(search.id)),
        to_beat_(search.question->SeeksClasses() ? least_ : least_.OrLonger()),
        complain_(complain) {
    ledger.findings.ForEachHit(search.id, [&](const HitRow& hit) {
      // A false delay would lead the walk astray. CheckSearch reports it.
      if (hit.delays && hit.n > 0 && hit.delays == search.question->Evaluate(hit.n, Plan())) {
        hits_.push_back({hit.n, hit.delays->In(census_.steps)});
      }
    });
    for (const BlockId id : ledger.coverage.BlocksAbove(search.id, 0)) {
      Plan plan = LoadPlan(ledger, id);
      const Uint128 end = plan.hi;
      blocks_[end].plan = std::move(plan);
    }
  }

  // Returns whether the other checks can go by the frontier.
  bool CheckFrontier() {
    if (const auto held = ledger_.censuses.HeldAt(search_.id); held && *held < settled_to_) {
      Complain("the census is settled past its walk, which is unfinished from", *held);
    }
    if (settled_to_ == 1 || (blocks_.contains(settled_to_) && settled_to_ <= walk_reach_)) {
      return true;
    }
    Complain("the census is settled to where no block of it ends:", settled_to_);
    return false;
  }

  void CheckLeastStarts() {
    for (const Stair& start : least_.Below()) {
      const auto delays = start.n == 0 ? std::nullopt : search_.question->Evaluate(start.n, Plan());
      if (!delays || delays->In(census_.steps) != start.delay) {
        Complain("the least starts have a wrong delay for", start.n);
      }
    }
    for (const Stair& hit : hits_) {
      if (hit.n < least_.Of(hit.delay)) Complain("the least starts lack the hit", hit.n);
    }
    for (const Stair& record : AnswerAmong(search_, least_, settled_to_)) {
      if (!IsHit(record.n)) Complain("the hits lack the settled record", record.n);
    }
  }

  void CheckCurve() {
    const bool seeks_classes = search_.question->SeeksClasses();
    if (const auto tick = FindTooHigh(census_.curve, seeks_classes, least_, settled_to_)) {
      Complain("the curve is too high for the records found, from",
               std::max(PowerAbove(*tick), census_.curve.Floor()));
    }
    // A walk that has begun again, under a lower curve, has so far only the answer to show.
    const LeastStarts& found =
        ledger_.censuses.HeldAt(search_.id) || !ledger_.walks.Unsearched(search_.id).empty()
            ? to_beat_
            : least_;
    const LeastStarts examples = FindExamples(census_.steps, census_.reach, {});
    if (const auto lost = FindLostExample(census_.curve, examples, found, verified_to_)) {
      Complain("the census lacks the known start", lost->n);
    }
  }

  void CheckBases() {
    const CensusStore& store = ledger_.censuses;
    const auto is_tracing = [&](const WalkPiece& piece) {
      return store.BranchesOf(piece.id).empty();
    };
    // Every piece is read, so that a damaged one shows.
    if (std::ranges::count_if(store.Pieces(search_.id), is_tracing) > 0) return;
    // The walk files records too. It may have strayed out of the band to one, past no stored base.
    std::vector<Stair> reported = hits_;
    std::erase_if(reported,
                  [&](const Stair& hit) { return hit.n == least_.Of(hit.delay) && !IsRoot(hit); });
    const Band band(census_.Below(walk_reach_));
    std::set<Branch> bases = BasesOf(band, reported);
    bases.merge(SmallStarts(band).bases);
    for (const Branch& base : bases) {
      if (!store.HasBase(search_.id, base.value)) Complain("the walk lacks the base", base.value);
    }
  }

  // Only below the frontier, since the stored walk may be unfinished above it.
  void RepeatWalk() {
    if (settled_to_ == 1) return;
    const Band band(NarrowedForRepeat(census_, settled_to_));
    SmallStarts small(band);
    LeastStarts found = std::move(small.least);
    std::set<Uint128> lost_roots;
    if (settled_to_ > census_.curve.Floor()) {
      small.bases.merge(BasesOf(band, hits_));
      std::vector<Branch> branches(small.bases.begin(), small.bases.end());
      WalkBackward(
          band, branches, [](uint64_t forks) { return forks < 2 * kForksToRepeat; },
          [&](const Stair& runner) {
            found.Add(runner);
            if (runner.n < verified_to_ && !IsHit(runner.n) && IsRoot(runner)) {
              lost_roots.insert(runner.n);
            }
          });
    }
    for (const Stair& start : found.Below(settled_to_)) {
      if (start.n < to_beat_.Of(start.delay)) {
        Complain("a repeat of the walk beats the answer with", start.n);
      }
    }
    for (const Uint128 root : lost_roots) Complain("the hits lack the root", root);
  }

 private:
  struct Block {
    Plan plan;
    std::shared_ptr<const RuleSet> rules;  // Made when they are first needed.
  };

  bool IsHit(Uint128 n) const { return std::ranges::binary_search(hits_, n, {}, &Stair::n); }

  // Whether its block's plan has a worker report it.
  bool IsRoot(const Stair& start) {
    const auto above = blocks_.upper_bound(start.n);
    if (above == blocks_.end()) return false;
    auto& [plan, rules] = above->second;
    if (start.n < plan.lo || plan.records_only || start.delay < plan.min_delay) return false;
    if (!rules) rules = RulesOf(plan);
    return rules->IsAlive(start.n, rules->LastStep());
  }

  void Complain(const char* problem, Uint128 n) {
    complain_(absl::StrCat(problem, " ", ToDecimal(n)));
  }

  const Ledger& ledger_;
  const RangeSearch& search_;
  const Census census_;
  const Uint128 walk_reach_;
  const Uint128 settled_to_;
  const Uint128 verified_to_;
  const LeastStarts least_;
  const LeastStarts to_beat_;  // A start below the one for its delay would change the answer.
  const Complaint& complain_;
  std::vector<Stair> hits_;          // Ascending.
  std::map<Uint128, Block> blocks_;  // By their ends.
};

}  // namespace

void CheckCensus(const Ledger& ledger, CampaignId campaign, const Complaint& complain) {
  const RangeSearch search = LoadSearch(ledger, campaign);
  std::optional<CensusRow> row = ledger.censuses.Load(campaign);
  if (search.IsCensus() != row.has_value()) {
    return complain(row ? "it is no census, but has a curve" : "its census has no curve");
  }
  if (!row) return;
  CensusChecker checker(ledger, search, *std::move(row), complain);
  if (!checker.CheckFrontier()) return;
  checker.CheckLeastStarts();
  checker.CheckCurve();
  checker.CheckBases();
  checker.RepeatWalk();
}

}  // namespace hailstone::collatz
