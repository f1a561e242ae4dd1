#include "tests/model/model_device.h"

#include <algorithm>

#include "common/collatz/codec.h"
#include "common/collatz/sieves.h"
#include "tests/support/status_checks.h"

namespace hailstone {
namespace {

std::vector<Uint128> TryEveryStart(const collatz::Plan& plan, uint32_t steps) {
  const auto rules = collatz::RulesOf(plan);
  std::vector<Uint128> alive;
  for (Uint128 n = plan.lo; n < plan.hi; ++n) {
    const bool tests_all = plan.engine == collatz::Engine::kExhaustive && !plan.lists_witnesses;
    if (tests_all || IsCounted(plan, *rules, n, steps)) alive.push_back(n);
  }
  return alive;
}

uint32_t LastAliveStep(const collatz::RuleSet& rules, Uint128 n, uint32_t alive) {
  for (uint32_t out = rules.LastStep() + 1; out - alive > 1;) {
    const uint32_t middle = (alive + out) / 2;
    (rules.IsAlive(n, middle) ? alive : out) = middle;
  }
  return alive;
}

void AddHits(const collatz::Plan& plan, const std::map<Uint128, collatz::Delays>& hits,
             v1::CollatzFindings& findings) {
  mpz_class greatest = -1;
  for (const auto& [n, delays] : hits) {
    const mpz_class score = ScoreOf(QuantityOf(plan), n, delays);
    if (plan.records_only && score <= greatest) continue;
    greatest = score;
    v1::Hit& hit = *findings.add_hits();
    hit.set_n(ToDecimal(n));
    hit.set_delay(delays.standard);
    hit.set_shortcut_delay(delays.shortcut);
  }
}

void Falsify(const collatz::Plan& plan, Conduct conduct, std::mt19937_64& random,
             v1::Progress& progress) {
  const Uint128 in_first_task = (((plan.lo >> plan.geometry.k) + 1) << plan.geometry.k) +
                                (Uint128{progress.first_task()} << plan.geometry.task_size);
  if (conduct == Conduct::kForgesARecord) {
    AddHits(plan, {{in_first_task, {plan.min_delay + 3000, plan.min_delay + 3000}}},
            *progress.mutable_collatz());
  } else if (conduct == Conduct::kInventsResults && plan.lists_witnesses) {
    progress.mutable_collatz()->add_witnesses(ToDecimal(in_first_task));
  } else if (conduct == Conduct::kInventsResults) {
    progress.set_checksum(random());
  } else if (conduct == Conduct::kWithholdsHits) {
    progress.mutable_collatz()->clear_hits();
  }
}

}  // namespace

v1::Progress ExpectedProgress(const v1::Lease& lease) {
  v1::Progress progress;
  progress.set_first_task(lease.first_task());
  progress.set_end_task(lease.end_task());
  if (lease.collatz().plan().lists_witnesses()) return progress;
  const collatz::Plan plan = Must(collatz::FromProto(lease.collatz().plan()));
  const double per_task = RulesOf(plan)->AliveShare(lease.collatz().witness_steps()) *
                          static_cast<double>(plan.hi - plan.lo) /
                          static_cast<double>(plan.geometry.TaskCount());
  const auto below = [&](uint64_t task) {
    return static_cast<uint64_t>(per_task * static_cast<double>(task));
  };
  progress.set_count(below(lease.end_task()) - below(lease.first_task()));
  return progress;
}

ModelDevice::ModelDevice() : survey_(TryEveryStart) {}

v1::Progress ModelDevice::Compute(const v1::Lease& lease, TaskRange tasks) {
  std::mt19937_64 unused;
  return Compute(lease, tasks, Conduct::kHonest, unused);
}

v1::Progress ModelDevice::Compute(const v1::Lease& lease, TaskRange tasks, Conduct conduct,
                                  std::mt19937_64& random) {
  if (lease.has_walk()) return Walk(lease, tasks);
  const auto& [plan, starts] = Surveyed(lease.collatz().plan());
  v1::Progress progress;
  progress.set_first_task(tasks.first);
  progress.set_end_task(tasks.end);
  std::map<Uint128, collatz::Delays> hits;
  int64_t task = -1;
  bool skipping = false;
  bool drops_one = conduct == Conduct::kDropsOneStart;
  for (auto start = std::ranges::lower_bound(starts, tasks.first, {}, &Start::task);
       start != starts.end() && start->task < tasks.end; ++start) {
    if (std::exchange(task, start->task) != start->task) {
      skipping = conduct == Conduct::kFindsNothing ||
                 (conduct == Conduct::kSkipsATenth && random() % 10 == 0);
    }
    if (skipping || start->last_alive_step < lease.collatz().witness_steps()) continue;
    const bool is_witness =
        plan.lists_witnesses && collatz::IsSampled(start->n, start->delays, lease.halvings());
    if (IsHit(plan, start->n, start->delays)) {
      hits[start->n] = start->delays;
    } else if ((is_witness || HasChecksum(plan)) && std::exchange(drops_one, false)) {
      continue;
    }
    if (is_witness) progress.mutable_collatz()->add_witnesses(ToDecimal(start->n));
    if (HasChecksum(plan)) {
      progress.set_count(progress.count() + 1);
      progress.set_checksum(progress.checksum() + static_cast<uint64_t>(start->n * start->n));
    }
  }
  AddHits(plan, hits, *progress.mutable_collatz());
  Falsify(plan, conduct, random, progress);
  return progress;
}

v1::Progress ModelDevice::Walk(const v1::Lease& lease, TaskRange tasks) {
  if (std::string plan = lease.walk().SerializeAsString(); plan != walk_plan_) {
    walk_ = collatz::WalkBlock::Of(Must(collatz::FromProto(lease.walk())));
    walk_plan_ = std::move(plan);
  }
  const collatz::WalkTasks asked{static_cast<uint64_t>(tasks.first),
                                 static_cast<uint64_t>(tasks.end), lease.halvings()};
  return ProgressOf(walk_.value().WalkOnHost(asked), asked.first, asked.end).back();
}

const ModelDevice::Block& ModelDevice::Surveyed(const v1::CollatzPlan& message) {
  const auto [entry, fresh] = blocks_.try_emplace(message.SerializeAsString());
  Block& block = entry->second;
  if (!fresh) return block;
  block.plan = Must(collatz::FromProto(message));
  const auto rules = collatz::RulesOf(block.plan);
  const uint32_t earliest = rules->WitnessSteps(/*numbers=*/0, /*wanted=*/1);
  for (const Uint128 n : survey_(block.plan, earliest)) {
    block.starts.push_back({static_cast<int64_t>(block.plan.geometry.TaskOf(n)), n,
                            LastAliveStep(*rules, n, earliest),
                            *collatz::DelaysOf(n, block.plan.step_budget)});
  }
  std::ranges::stable_sort(block.starts, {}, &Start::task);
  return block;
}

}  // namespace hailstone
