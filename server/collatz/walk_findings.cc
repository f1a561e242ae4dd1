#include "server/collatz/walk_findings.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_format.h"
#include "common/text.h"
#include "server/campaigns/campaigns.h"
#include "server/collatz/plausibility.h"
#include "server/collatz/walk_pieces.h"

namespace hailstone::collatz {
namespace {

using FindingsOfAKind = std::vector<Uint128> WalkFindings::*;

struct Kind {
  const char* name;
  FindingsOfAKind found;
  const google::protobuf::RepeatedPtrField<std::string>& (v1::CollatzFindings::*reported)() const;
};

constexpr std::array<Kind, 3> kKinds = {
    {{"long runner", &WalkFindings::long_runners, &v1::CollatzFindings::long_runners},
     {"offshoot", &WalkFindings::offshoots, &v1::CollatzFindings::offshoots},
     {"witness", &WalkFindings::witnesses, &v1::CollatzFindings::witnesses}}};

std::shared_ptr<const WalkBlock> BlockOf(const Ledger& ledger, ResultCache& blocks, BlockId id) {
  return blocks.Get<WalkBlock>("walk of " + ledger.coverage.Load(id).key, [&] {
    std::optional<WalkBlock> block = WalkBlock::Of(OrFail(FromProto(ledger.walks.LoadPlan(id))));
    if (block) return *std::move(block);
    throw Failure(
        absl::DataLossError(absl::StrFormat("the plan of block %d is damaged", id.value)));
  });
}

WalkTasks TasksOf(TaskRange tasks, uint32_t halvings) {
  return {static_cast<uint64_t>(tasks.first), static_cast<uint64_t>(tasks.end), halvings};
}

// No part of the lease has more forks than all of it, so each part's sample holds this one.
uint32_t HalvingsOf(const LeaseRow& lease, uint64_t forks) {
  return WalkTasks{.least_halvings = lease.witness_steps}.Halvings(forks);
}

// As what the tasks must report n, or null.
const Kind* OwedAs(const WalkBlock& block, const WalkTasks& tasks, Uint128 n) {
  const WalkFindings owed = block.WalkToward(tasks, n);
  const auto* kind = std::ranges::find_if(
      kKinds, [&](const Kind& each) { return std::ranges::count(owed.*each.found, n) > 0; });
  return kind == kKinds.end() ? nullptr : kind;
}

Stair StairOf(const WalkBlock& block, Uint128 n) {
  return {n, DelaysOf(n, kDefaultStepBudget).value_or(Delays{}).In(block.plan.census.steps)};
}

absl::StatusOr<WalkFindings> Recompute(const WalkBlock& block, const WalkTasks& tasks,
                                       const v1::CollatzFindings& reported) {
  if (reported.hits_size() + reported.unresolved_size() > 0) {
    return absl::InvalidArgumentError("it reported hits of a walk");
  }
  WalkFindings found;
  for (const Kind& kind : kKinds) {
    for (const std::string& digits : (reported.*kind.reported)()) {
      const Uint128 n = FromDecimal(digits).value_or(0);
      if (n == 0 || std::ranges::count(block.WalkToward(tasks, n).*kind.found, n) == 0) {
        return absl::InvalidArgumentError(absl::StrFormat(
            "it reported the %s %s, which is none of its tasks'", kind.name, Quoted(digits)));
      }
      (found.*kind.found).push_back(n);
    }
  }
  return found;
}

std::vector<Uint128> SampledAmong(const WalkBlock& block, std::vector<Uint128> findings,
                                  uint32_t halvings) {
  std::ranges::sort(findings);
  findings.erase(std::ranges::unique(findings).begin(), findings.end());
  std::erase_if(findings,
                [&](Uint128 n) { return !IsSampled(n, StairOf(block, n).delay, halvings); });
  return findings;
}

// `findings` may be of any kind, but those that are not of the sample may be known without work.
CountEvidence Weigh(const WalkBlock& block, const LeaseRow& lease, TaskRange tasks, uint64_t forks,
                    const std::vector<Uint128>& findings) {
  const uint32_t halvings = HalvingsOf(lease, forks);
  const uint64_t of_trunk = tasks.Contains(0) ? std::min(block.trunk.sum.count, forks) : 0;
  return WeighSample(forks - of_trunk, halvings, SampledAmong(block, findings, halvings).size());
}

std::optional<std::string> FindTooFew(const CountEvidence& sample) {
  if (!IsImpossible(sample)) return std::nullopt;
  return absl::StrFormat("it gave %.0f witnesses of its walk, where about %.0f are due",
                         sample.seen, sample.expected);
}

void Store(Context& context, const WalkBlock& block, const LeaseRow& lease, WalkFindings found,
           uint64_t forks, double seconds) {
  Ledger& ledger = context.ledger;
  found.witnesses =
      SampledAmong(block, found.witnesses, HalvingsOf(lease, lease.sum.count + forks));
  for (const Kind& kind : kKinds) ledger.findings.AddWitnesses(lease, found.*kind.found);
  const Uint128 holds = ledger.coverage.Load(lease.block).position;
  std::set<Branch> fresh;
  for (const Uint128 n : found.offshoots) {
    if (ledger.walks.AddOffshoot(lease.block, n)) fresh.insert({n, StairOf(block, n).delay});
  }
  AddBases(context, lease.campaign, holds, fresh);
  if (!fresh.empty()) HoldWalk(ledger, lease.campaign, holds);
  LeastStarts runners;
  for (const Uint128 n : found.long_runners) runners.Add(StairOf(block, n));
  AddLongRunners(context, lease.campaign, holds, runners,
                 lease.audit || lease.is_recheck ? 0 : forks);
  if (lease.working_seconds + seconds > 0) {
    ledger.workers.SetForkRate(lease.worker, static_cast<double>(lease.sum.count + forks) /
                                                 (lease.working_seconds + seconds));
  }
  campaigns::Refresh(context, lease.campaign);
}

}  // namespace

Examination ExamineWalk(Context& context, const LeaseRow& lease, const v1::Progress& progress) {
  const auto block = BlockOf(context.ledger, context.walk_blocks, lease.block);
  absl::StatusOr<WalkFindings> found =
      Recompute(*block, TasksOf(lease.remainder(), lease.witness_steps), progress.collatz());
  if (!found.ok()) {
    return {.objection = Objection{Objection::kFalsehood, std::string(found.status().message())}};
  }
  const TaskRange tasks{lease.reported.end, static_cast<int64_t>(progress.end_task())};
  // Each task is a fork or more, but for the only one of a block that is all trunk.
  if (std::cmp_less(progress.count() + 1, tasks.size())) {
    return {.objection = Objection{Objection::kImpossible, "it reported fewer forks than tasks"}};
  }
  if (const auto reason =
          FindTooFew(Weigh(*block, lease, tasks, progress.count(), found->witnesses))) {
    return {.objection = Objection{Objection::kImpossible, *reason}};
  }
  return {.store = [block, found = *std::move(found), forks = progress.count(),
                    seconds = progress.timings().working_seconds()](Context& writer,
                                                                    const LeaseRow& row) {
    Store(writer, *block, row, found, forks, seconds);
    return Suspicions();
  }};
}

std::optional<std::string> FindWalkOmission(const Ledger& ledger, ResultCache& blocks,
                                            const LeaseRow& finder, const LeaseRow& suspect) {
  const TaskRange shared = finder.reported.Overlap(suspect.reported);
  if (shared.empty()) return std::nullopt;
  std::vector<Uint128> lacked;
  std::ranges::set_difference(ledger.findings.WitnessesOf(finder.origin),
                              ledger.findings.WitnessesOf(suspect.origin),
                              std::back_inserter(lacked));
  if (lacked.empty()) return std::nullopt;
  const auto block = BlockOf(ledger, blocks, suspect.block);
  for (const Uint128 n : lacked) {
    if (const Kind* kind =
            OwedAs(*block, TasksOf(shared, HalvingsOf(suspect, suspect.sum.count)), n)) {
      return absl::StrFormat("it left out the %s %s", kind->name, ToDecimal(n));
    }
  }
  return std::nullopt;
}

CountEvidence WeighWalkCount(const Ledger& ledger, ResultCache& blocks, const LeaseRow& lease) {
  if (lease.id != lease.origin) return {};  // It would be credited with its first row's witnesses.
  return Weigh(*BlockOf(ledger, blocks, lease.block), lease, lease.reported, lease.sum.count,
               ledger.findings.WitnessesOf(lease.origin));
}

std::optional<std::string> FindWalkFault(const Ledger& ledger, ResultCache& blocks,
                                         const LeaseRow& lease) {
  const auto block = BlockOf(ledger, blocks, lease.block);
  const TaskRange tasks{lease.reported.first, lease.end_task};
  if (!TaskRange{0, static_cast<int64_t>(block->TaskCount())}.Contains(tasks)) {
    return "it does not fit its block";
  }
  for (const Uint128 n : ledger.findings.WitnessesOf(lease.id)) {
    if (OwedAs(*block, TasksOf(tasks, lease.witness_steps), n) == nullptr) {
      return "it has the false witness " + ToDecimal(n);
    }
  }
  return FindTooFew(WeighWalkCount(ledger, blocks, lease));
}

}  // namespace hailstone::collatz
