#include "server/import/claims.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/census/curve_choice.h"
#include "common/collatz/census_rules.h"
#include "common/questions/questions.h"
#include "common/text.h"
#include "server/collatz/certainty.h"
#include "server/collatz/submission.h"

namespace hailstone::importing {
namespace {

// Half an hour of one core, and a hundred times what a census of its size plans for.
constexpr double kForksAlwaysAllowed = 1e11;
constexpr double kForksAllowedPerNumber = 1e-4;

// Overlapping attempts are compared in pairs, and each span goes through its attempt's findings.
// Without these limits a small folder could take days.
constexpr int64_t kMostAttemptsAtATask = 64;
constexpr size_t kFindingsAlwaysRead = 10'000'000;
constexpr size_t kMostReadingsOfAFinding = 100;

bool Tile(std::vector<TaskRange> pieces, TaskRange whole) {
  std::ranges::sort(pieces, {}, &TaskRange::first);
  int64_t next = whole.first;
  for (const TaskRange piece : pieces) {
    if (piece.first != next || piece.empty()) return false;
    next = piece.end;
  }
  return next == whole.end;
}

TaskRange AllTasksOf(const ExportedBlock& block) {
  return {0, static_cast<int64_t>(block.plan().geometry.TaskCount())};
}

class ClaimChecker {
 public:
  ClaimChecker(const ExportedEvidence& evidence, const ExportedSearch& search)
      : evidence_(evidence), search_(search), scope_(search.scope()) {}

  void CheckAssumption() const {
    const bool needs_none = scope_.lo == 1;
    if (needs_none != (search_.basis == BasisSource::kNone) ||
        search_.assumed.frontier > scope_.lo || search_.assumed.frontier == 0 ||
        !ValidateTable(search_.assumed).ok()) {
      Reject(search_, "what it assumes does not fit its range");
    }
  }

  void CheckFrontiers() const {
    Uint128 planned_to = scope_.lo;
    Uint128 searched_to = scope_.lo;
    Uint128 verified_to = scope_.lo;
    for (const ExportedBlock& block : search_.blocks) {
      const collatz::Plan& plan = block.plan();
      if (plan.lo != planned_to || plan.hi > scope_.hi) {
        Reject(search_, "the blocks have a gap or an overlap at " + ToDecimal(planned_to));
      }
      planned_to = plan.hi;
      if (searched_to == plan.lo && std::ranges::all_of(block.spans, &ExportedSpan::done)) {
        searched_to = plan.hi;
      }
      if (verified_to == plan.lo && std::ranges::all_of(block.spans, &ExportedSpan::verified)) {
        verified_to = plan.hi;
      }
    }
    if (search_.blocks_searched_to != searched_to || search_.searched_to > searched_to) {
      Reject(search_, "the coverage ends at " + ToDecimal(searched_to));
    }
    if (search_.verified_to != std::min(verified_to, search_.searched_to)) {
      Reject(search_, "the verified part ends at " + ToDecimal(verified_to));
    }
  }

  void CheckCost() const {
    size_t readings = 0;
    std::map<int64_t, size_t> findings;  // By the attempt that they are under.
    for (const ExportedBlock& block : search_.blocks) {
      std::set<int64_t> in_use;
      std::map<int64_t, int64_t> depth_changes;  // By task.
      for (const ExportedSpan& span : block.spans) {
        const auto found = block.attempts.find(span.attempt);
        if (!span.done() || found == block.attempts.end()) continue;
        const ExportedAttempt& attempt = found->second;
        readings += findings[attempt.findings_under] = evidence_.FindingsOf(attempt).size();
        if (!in_use.insert(attempt.id).second) continue;
        ++depth_changes[attempt.tasks.first];
        --depth_changes[attempt.tasks.end];
      }
      int64_t depth = 0;
      for (const auto& [task, change] : depth_changes) {
        if (depth += change; depth <= kMostAttemptsAtATask) continue;
        Reject(search_, absl::StrFormat("more than %d attempts in use overlap in block %d",
                                        kMostAttemptsAtATask, block.id));
      }
    }
    size_t allowed = kFindingsAlwaysRead;
    for (const auto& [attempt, count] : findings) allowed += kMostReadingsOfAFinding * count;
    if (readings > allowed) Reject(search_, "too many of its spans share the same findings");
  }

  void CheckCoverage(const ExportedBlock& block) const {
    std::vector<TaskRange> pieces(block.spans.size());
    std::ranges::transform(block.spans, pieces.begin(), &ExportedSpan::tasks);
    if (!Tile(pieces, AllTasksOf(block))) {
      Reject(search_, absl::StrFormat("the tasks of block %d have a gap or an overlap", block.id));
    }
    std::map<int64_t, std::vector<const ExportedAttempt*>> by_audit;
    for (const auto& [id, attempt] : block.attempts) {
      if (attempt.audit && !attempt.voided && !attempt.tasks.empty()) {
        by_audit[*attempt.audit].push_back(&attempt);
      }
    }
    std::set<int64_t> confirmed;
    for (const ExportedSpan& span : block.spans) {
      if (!span.done()) continue;
      const auto found = block.attempts.find(span.attempt);
      if (found == block.attempts.end() || found->second.voided ||
          !found->second.tasks.Contains(span.tasks)) {
        Reject(search_, absl::StrFormat("no attempt reported the tasks from %d of block %d",
                                        span.tasks.first, block.id));
      }
      if (span.state != SpanState::kConfirmed || !confirmed.insert(span.attempt).second) continue;
      const auto audit = evidence_.agreed_audits.find(span.attempt);
      if (audit == evidence_.agreed_audits.end() ||
          !Confirm(by_audit[audit->second], found->second)) {
        Reject(search_,
               absl::StrFormat("no other owner's audit confirms attempt %d", span.attempt));
      }
    }
  }

  void CheckAttempt(const ExportedBlock& block, const ExportedAttempt& attempt) const {
    const collatz::RuleSet& rules = *block.frozen->rules;
    // Checksums that were taken at another step could pass no audit.
    const bool has_its_step = block.plan().lists_witnesses
                                  ? attempt.witness_steps <= rules.LastStep()
                                  : attempt.witness_steps == rules.LastStep();
    if (!has_its_step || !AllTasksOf(block).Contains(attempt.tasks) ||
        !block.attempts.contains(attempt.findings_under)) {
      Reject(search_, absl::StrFormat("attempt %d does not fit its block", attempt.id));
    }
    if (attempt.findings_under != attempt.id) return;
    const ExportedFindings& findings = evidence_.FindingsOf(attempt);
    if (findings.size() < attempt.findings) {
      Reject(search_, absl::StrFormat("some findings of attempt %d are gone", attempt.id));
    }
    for (const Uint128 n : findings.witnesses) {
      if (!block.plan().lists_witnesses || !block.frozen->Holds(AllTasksOf(block), n) ||
          !rules.IsAlive(n, attempt.witness_steps)) {
        Reject(search_, "it has the false witness " + ToDecimal(n));
      }
    }
  }

  void CheckHits() const {
    const collatz::Plan usual;
    for (const auto& [n, delays] : search_.hits) {
      if (n < scope_.lo || n >= scope_.hi || search_.question->Evaluate(n, usual) != delays) {
        Reject(search_, "it has the false hit " + ToDecimal(n));
      }
    }
  }

  void CheckRecords() const {
    for (const auto& [n, score] : search_.known_starts) {
      if (ScoreOf(scope_.quantity(), n) != score) {
        Reject(search_, "it has a false score for " + ToDecimal(n));
      }
    }
    std::vector<collatz::ScoredStart> records = search_.Stairs();
    if (const auto lacked = FindRefutation(search_.known_starts, records, search_.RecordsEnd())) {
      Reject(search_, "its own ledger knew that its records lack " + ToDecimal(lacked->n));
    }
    std::erase_if(records, [&](const collatz::ScoredStart& stair) {
      return stair.n < scope_.lo || stair.n >= search_.searched_to ||
             Reaches(search_.known_starts, stair);
    });
    if (records != search_.records ||
        (search_.question->SeeksClasses() &&
         AsScored(search_.LeastHits().Below(search_.searched_to)) != search_.class_records)) {
      Reject(search_, "its hits give other records than the manifest's");
    }
  }

 private:
  static bool Confirm(const std::vector<const ExportedAttempt*>& pieces,
                      const ExportedAttempt& target) {
    std::vector<TaskRange> tasks;
    CountedSum sum;
    for (const ExportedAttempt* piece : pieces) {
      if (FoldedName(piece->owner) == FoldedName(target.owner)) return false;
      tasks.push_back(piece->tasks);
      sum = sum + piece->sum;
    }
    return sum == target.sum && Tile(tasks, target.tasks);
  }

  const ExportedEvidence& evidence_;
  const ExportedSearch& search_;
  const collatz::Scope& scope_;
};

// The walk is repeated here, so it is cut down to the blocks that there are.
void TrimCensus(ExportedSearch& search) {
  collatz::Census& census = *search.census;
  if (const absl::Status valid = ValidateCurve(census.curve, census.reach); !valid.ok()) {
    Reject(search, std::string(valid.message()));
  }
  // The blocks below the floor find no roots, and an extension may move the floor to the usual one.
  if (census.curve.Floor() > Uint128{1} << collatz::CurveOptions().floor_bits) {
    Reject(search, "its curve starts later than this program's do");
  }
  const Uint128 end = search.scope().hi;
  if (census.reach < end || census.ceiling_height < 1 ||
      census.ceiling_height > collatz::kMaxCeilingHeight) {
    Reject(search, "the census's reach or ceiling does not fit its blocks");
  }
  census.reach = std::min(census.reach, std::max(end, 2 * census.curve.Floor()));
  census.curve = census.curve.Through(census.reach);
  const double forks = EstimateForks(census);
  const double most = kForksAlwaysAllowed + kForksAllowedPerNumber * static_cast<double>(end);
  if (forks <= most) return;
  Reject(search, absl::StrFormat("its backward walk would take %.2g forks, past the limit of %.2g",
                                 forks, most));
}

}  // namespace

void CheckClaims(const ExportedEvidence& evidence, const ExportedSearch& search) {
  const ClaimChecker checker(evidence, search);
  checker.CheckAssumption();
  checker.CheckCost();
  for (const ExportedBlock& block : search.blocks) {
    checker.CheckCoverage(block);
    for (const auto& [id, attempt] : block.attempts) checker.CheckAttempt(block, attempt);
  }
  checker.CheckFrontiers();
  checker.CheckHits();
  checker.CheckRecords();
}

void TrimToWork(ExportedSearch& search) {
  std::vector<ExportedBlock>& blocks = search.blocks;
  while (!blocks.empty() && std::ranges::none_of(blocks.back().spans, &ExportedSpan::done)) {
    blocks.pop_back();
  }
  if (blocks.empty()) return;
  const Uint128 end = blocks.back().plan().hi;
  std::erase_if(search.hits, [&](const HitRow& hit) { return hit.n >= end; });
  search.job.set_to(ToDecimal(end));
  if (const absl::Status valid = collatz::ValidateJob(search.job); !valid.ok()) {
    Reject(search, std::string(valid.message()));
  }
  search.question = OrFail(collatz::ReadQuestion(search.job));
  if (search.census) TrimCensus(search);
}

}  // namespace hailstone::importing
