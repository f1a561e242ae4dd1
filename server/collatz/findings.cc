#include "server/collatz/findings.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "common/collatz/sieves.h"
#include "common/text.h"
#include "server/collatz/blocks.h"
#include "server/collatz/plausibility.h"
#include "server/collatz/walk_pieces.h"
#include "server/collatz/witnesses.h"

namespace hailstone::collatz {
namespace {

// More in one report are filed when its lease ends.
constexpr size_t kMostHitsFiledAtOnce = 256;

// Both ascend.
struct TrueFindings {
  std::vector<HitRow> hits;
  std::vector<Uint128> witnesses;
};

absl::Status Falsehood(const char* what, const std::string& n, const char* why) {
  return absl::InvalidArgumentError(
      absl::StrFormat("it reported the %s %s, %s", what, Quoted(n), why));
}

absl::StatusOr<TrueFindings> Recompute(const FrozenPlan& frozen, const LeaseRow& lease,
                                       const v1::Progress& progress) {
  const Plan& plan = frozen.plan;
  if (!HasChecksum(plan) && (progress.count() != 0 || progress.checksum() != 0)) {
    return absl::InvalidArgumentError("it reported a checksum where witnesses were asked for");
  }
  const auto start_of = [&](const char* what,
                            const std::string& digits) -> absl::StatusOr<Uint128> {
    const std::optional<Uint128> n = FromDecimal(digits);
    if (n && frozen.Holds(lease.remainder(), *n)) return *n;
    return Falsehood(what, digits, "which is not in the tasks");
  };
  TrueFindings found;
  for (const v1::Hit& hit : progress.collatz().hits()) {
    ASSIGN_OR_RETURN(const Uint128 n, start_of("hit", hit.n()));
    const std::optional<Delays> delays = frozen.question->Evaluate(n, plan);
    if (delays != Delays{hit.delay(), hit.shortcut_delay()} || !IsHit(plan, n, *delays)) {
      return Falsehood("hit", hit.n(), "which has another delay, or falls short");
    }
    // A listing of chosen tasks must not depend on who volunteered more than was asked.
    if (plan.records_only || !IsSievedOut(plan, n)) found.hits.push_back({n, delays});
  }
  for (const std::string& digits : progress.collatz().unresolved()) {
    ASSIGN_OR_RETURN(const Uint128 n, start_of("unresolved start", digits));
    if (frozen.question->Evaluate(n, plan)) {
      return Falsehood("unresolved start", digits, "which reaches 1");
    }
    found.hits.push_back({n, std::nullopt});
  }
  for (const std::string& digits : progress.collatz().witnesses()) {
    ASSIGN_OR_RETURN(const Uint128 n, start_of("witness", digits));
    if (!plan.lists_witnesses || !IsWitness(frozen, n, lease.witness_steps)) {
      return Falsehood("witness", digits, "which is none");
    }
    found.witnesses.push_back(n);
  }
  std::ranges::sort(found.witnesses);
  found.witnesses.erase(std::ranges::unique(found.witnesses).begin(), found.witnesses.end());
  std::ranges::copy(HitsAmong(frozen, found.witnesses), std::back_inserter(found.hits));
  std::ranges::sort(found.hits, {}, &HitRow::n);
  found.hits.erase(std::ranges::unique(found.hits).begin(), found.hits.end());
  return found;
}

// Holds the report's own tasks against their count, and then all that the lease has reported.
std::optional<std::string> FindImpossibility(const Ledger& ledger, const FrozenPlan& frozen,
                                             const LeaseRow& lease, const v1::Progress& progress,
                                             const TrueFindings& found) {
  const TaskRange tasks{lease.reported.end, static_cast<int64_t>(progress.end_task())};
  if (tasks.empty()) return std::nullopt;
  if (progress.count() == 0 && progress.checksum() != 0) return "it gave a checksum of no starts";
  CountedStarts latest{tasks, lease.witness_steps, progress.count(), found.witnesses.size()};
  std::optional<std::string> reason = FindImpossibleCount(frozen, latest);
  if (reason && frozen.plan.lists_witnesses) {
    // Some may have gone ahead of their tasks.
    latest.witnesses += CountedIn(ledger, frozen, lease, tasks).witnesses;
    reason = FindImpossibleCount(frozen, latest);
  }
  // An exhaustive count is as telling in its parts as in its sum.
  const bool is_told = frozen.plan.engine == Engine::kExhaustive && !frozen.plan.lists_witnesses;
  if (reason || lease.reported.empty() || is_told) return reason;
  return FindImpossibleCount(
      frozen, {{lease.reported.first, tasks.end},
               lease.witness_steps,
               lease.sum.count + progress.count(),
               ledger.findings.CountWitnesses(lease.origin) + found.witnesses.size()});
}

// Those that no smaller one of them matches.
std::vector<ScoredStart> LeadersOf(const std::vector<HitRow>& hits, Quantity quantity) {
  std::vector<ScoredStart> leaders;
  for (const auto& [n, delays] : hits) {
    if (!delays) continue;
    ScoredStart start{n, ScoreOf(quantity, n, *delays)};
    if (leaders.empty() || start.score > leaders.back().score) leaders.push_back(std::move(start));
  }
  return leaders;
}

// The leases of other campaigns that have searched n.
void AddSuspects(const Ledger& ledger, CampaignId finder, Quantity quantity, Uint128 n,
                 std::vector<LeaseId>& suspects) {
  for (const CampaignId campaign : ledger.searches.Across(quantity, n)) {
    if (campaign == finder) continue;
    const BlockRow block = ledger.coverage.Load(*ledger.coverage.LastBlockBelow(campaign, n + 1));
    const auto task = static_cast<int64_t>(LoadPlan(ledger, block.id).geometry.TaskOf(n));
    if (!block.tasks.Contains(task)) continue;
    if (const Span span = ledger.coverage.At(block.id, task); span.done()) {
      suspects.push_back(*span.lease);
    }
  }
}

}  // namespace

Examination ExamineFindings(Context& context, const LeaseRow& lease, const v1::Progress& progress) {
  const auto frozen = FrozenPlanOf(context, lease.block);
  absl::StatusOr<TrueFindings> found = Recompute(*frozen, lease, progress);
  if (!found.ok()) {
    return {.objection = Objection{Objection::kFalsehood, std::string(found.status().message())}};
  }
  if (const auto reason = FindImpossibility(context.ledger, *frozen, lease, progress, *found)) {
    return {.objection = Objection{Objection::kImpossible, *reason}};
  }
  return {.store = [frozen, found = *std::move(found)](Context& writer, const LeaseRow& row) {
    writer.ledger.findings.AddWitnesses(row, found.witnesses);
    if (frozen->question->scope().engine == Engine::kCensus) {
      AddRoots(writer, row.campaign, frozen->plan, found.hits);
    }
    return StoreHits(writer, *frozen, row, found.hits);
  }};
}

std::vector<HitRow> HitsAmong(const FrozenPlan& frozen, std::span<const Uint128> witnesses) {
  const Plan& plan = frozen.plan;
  std::vector<HitRow> hits;
  for (const Uint128 n : witnesses) {
    const std::optional<Delays> delays = frozen.question->Evaluate(n, plan);
    if (!delays || IsHit(plan, n, *delays)) hits.push_back({n, delays});
  }
  return hits;
}

Suspicions StoreHits(Context& context, const FrozenPlan& frozen, const LeaseRow& lease,
                     const std::vector<HitRow>& hits) {
  Ledger& ledger = context.ledger;
  for (const HitRow& hit : hits) {
    if (hit.delays || ledger.findings.HasFiledHit(lease.campaign, hit.n)) continue;
    context.Tell({.kind = EventKind::kUnresolved,
                  .message = absl::StrFormat("%s is not at 1 after %d steps", ToDecimal(hit.n),
                                             frozen.plan.step_budget),
                  .campaign = lease.campaign,
                  .owner = lease.owner});
  }
  const bool files_later =
      lease.active() && hits.size() > kMostHitsFiledAtOnce && !frozen.question->SeeksRecords() &&
      std::ranges::all_of(hits, [](const HitRow& hit) { return hit.delays.has_value(); });
  if (files_later) {
    ledger.findings.AddUnfiledHits(lease, hits, context.clock.wall_seconds());
  } else {
    ledger.findings.AddHits(lease, hits, context.clock.wall_seconds());
  }
  for (const ScoredStart& hit : LeadersOf(hits, QuantityOf(frozen.plan))) {
    if (AddStair(ledger, lease.campaign, hit)) ReviseBlocksAbove(context, lease.campaign, hit);
  }
  Suspicions suspicions;
  for (const Quantity quantity : frozen.question->Columns()) {
    for (const ScoredStart& hit : LeadersOf(hits, quantity)) {
      if (!ledger.stairs.AddKnown(quantity, hit)) continue;
      AddSuspects(ledger, lease.campaign, quantity, hit.n, suspicions.suspects);
      if (quantity != QuantityOf(frozen.plan)) continue;
      AnnounceRecord(context, lease,
                     absl::StrFormat("%s has a %s%s of %s, more than any known smaller start",
                                     ToDecimal(hit.n),
                                     frozen.plan.steps == Steps::kShortcut ? "shortcut " : "",
                                     NounOf(quantity), hit.score.get_str()));
    }
  }
  return suspicions;
}

void AnnounceRecord(Context& context, const LeaseRow& lease, const std::string& news) {
  context.Tell({.kind = EventKind::kRecord,
                .message = absl::StrFormat("%s found a new record in campaign %d: %s",
                                           context.ledger.owners.Load(lease.owner).name,
                                           lease.campaign.value, news),
                .campaign = lease.campaign,
                .owner = lease.owner});
}

}  // namespace hailstone::collatz
