#include "server/collatz/search_check.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "common/collatz/delay.h"
#include "common/collatz/published.h"
#include "server/collatz/plans.h"

namespace hailstone::collatz {
namespace {

class SearchChecker {
 public:
  SearchChecker(Database& db, int64_t campaign, const std::function<void(std::string)>& complain)
      : db_(db),
        search_(LoadSearch(db, campaign)),
        known_(KnownStairs(db, search_, kStartLimit)),
        complain_(complain) {}

  void CheckBlocks() {
    Uint128 next = search_.question.lo;
    for (const int64_t block :
         db_.Ints("SELECT id FROM blocks WHERE campaign = ? AND NOT superseded ORDER BY position",
                  {search_.id})) {
      const Plan plan = LoadPlan(db_, block);
      if (plan.lo != next) Complain("the blocks have a gap or an overlap at", next);
      next = plan.hi;
      if (!search_.question.selection) CheckPlan(block, plan);
    }
    if (next != search_.planned_to) Complain("the blocks end early, at", next);
  }

  void CheckHits() {
    std::vector<Stair> stairs;
    std::ranges::copy_if(known_, std::back_inserter(stairs),
                         [&](const Stair& stair) { return stair.n < search_.question.lo; });
    for (Cursor row =
             db_.Query("SELECT n, delay, shortcut_delay FROM hits WHERE campaign = ? ORDER BY n",
                       {search_.id});
         row.Next();) {
      const Uint128 n = row.Wide();
      const std::optional<Delays> delays = DelaysOf(n, kDefaultStepBudget);
      const bool resolved = !row.NextIsNull();
      const Delays stored{row.Uint32(), row.Uint32()};
      if (resolved != delays.has_value() || stored != delays.value_or(Delays{}))
        Complain("a wrong delay is stored for", n);
      if (!delays) continue;
      const uint32_t delay = delays->In(search_.question.steps);
      if (stairs.empty() || delay > stairs.back().delay) stairs.push_back({n, delay});
    }
    const auto [ours, stored] = std::ranges::mismatch(stairs, known_);
    if (ours != stairs.end() || stored != known_.end()) {
      Complain("the records do not follow from the hits at",
               ours != stairs.end() ? ours->n : stored->n);
    }
  }

  // The table is no answer, but a searched range that lacks one of its records has skipped it.
  void CompareWithPublished() {
    if (search_.question.selection || search_.HasGap()) return;
    const Uint128 searched_to = SearchedTo(db_, search_);
    for (const Stair& record : PublishedRecords(search_.question.steps).stairs) {
      if (record.n >= search_.question.lo && record.n < searched_to &&
          std::ranges::none_of(known_, [&](const Stair& stair) {
            return stair.n <= record.n && stair.delay >= record.delay;
          })) {
        Complain("the search has passed the published record", record.n);
      }
    }
  }

  void CheckWitnesses() {
    PlanCache plans;
    for (Cursor lease = db_.Query("SELECT id, block, terms, first_task, end_task FROM leases WHERE "
                                  "campaign = ? AND origin IS NULL",
                                  {search_.id});
         lease.Next();) {
      Cursor witness = db_.Query("SELECT n FROM witnesses WHERE lease = ?", {lease.Int()});
      if (!witness.Next()) continue;
      const auto frozen = plans.Get(db_, lease.Int());
      const uint32_t steps = lease.Uint32();
      const TaskRange tasks{lease.Int(), lease.Int()};
      do {
        const Uint128 n = witness.Wide();
        if (!IsAmong(frozen->plan, tasks, n) || !frozen->rules.IsAlive(n, steps)) {
          Complain("a false witness is stored:", n);
        }
      } while (witness.Next());
    }
  }

 private:
  void CheckPlan(int64_t block, const Plan& plan) {
    const Question& question = search_.question;
    const auto above = std::ranges::lower_bound(known_, plan.lo, {}, &Stair::n);
    const int64_t least_record = above == known_.begin() ? 0 : std::prev(above)->delay + 1;
    const bool asks_enough =
        plan.steps == question.steps &&
        plan.min_delay <= question.min_delay.value_or(least_record) &&
        (!question.IsListing() || (!plan.mod9 && !plan.records_only && plan.delta_n == 0)) &&
        db_.Exists("SELECT 1 FROM blocks WHERE id = ? AND first_task = 0 AND end_task = ?",
                   {block, plan.geometry.TaskCount()});
    if (!asks_enough) Complain("the question is not answered by the block from", plan.lo);
    const Uint128 known_below = search_.HasGap() ? search_.basis.frontier : plan.lo;
    if (plan.staircase.frontier > known_below ||
        std::ranges::any_of(known_,
                            [&](const Stair& record) { return IsContradictedBy(plan, record); })) {
      Complain("the staircase is too low in the block from", plan.lo);
    }
  }

  void Complain(const char* problem, Uint128 n) {
    complain_(absl::StrFormat("campaign %d: %s %s", search_.id, problem, ToDecimal(n)));
  }

  Database& db_;
  Search search_;
  std::vector<Stair> known_;
  const std::function<void(std::string)>& complain_;
};

}  // namespace

void CheckSearch(Database& db, int64_t campaign, const std::function<void(std::string)>& complain) {
  SearchChecker checker(db, campaign, complain);
  checker.CheckBlocks();
  checker.CheckHits();
  checker.CompareWithPublished();
  checker.CheckWitnesses();
}

}  // namespace hailstone::collatz
