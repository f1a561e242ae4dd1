#include "worker/collatz/harvest.h"

#include <algorithm>
#include <utility>

#include "common/limits.h"
#include "worker/opencl/error.h"

namespace hailstone::collatz {
namespace {

void Confirm(bool right, Uint128 n) {
  if (right) return;
  throw opencl::Error(absl::StatusCode::kDataLoss,
                      "the device miscomputed the path of " + ToDecimal(n));
}

}  // namespace

void Harvest::Add(const Tally& tally, std::span<const Finding> findings) {
  count_ += tally.count;
  checksum_ += tally.checksum;
  for (const Finding& finding : findings) {
    const Uint128 n = finding.n.value();
    Confirm(n >= order_.plan.lo && n < order_.plan.hi, n);
    if ((finding.kinds & Finding::kDeferred) != 0) FinishOnHost(n);
    if ((finding.kinds & Finding::kHit) != 0) {
      hits_.push_back({n, {finding.steps + finding.odd_steps, finding.steps}});
    }
    if ((finding.kinds & Finding::kWitness) != 0) {
      Confirm(order_.rules.IsAlive(n, order_.last_step()), n);
      witnesses_.push_back(n);
    }
  }
  if (order_.plan.records_only) DropDominatedHits();
  while (size() > kMaxFindingsPerReport) control_.Publish(TakePiece());
}

void Harvest::Publish(uint64_t end_task, const v1::StageTimings& timings) {
  v1::Progress piece = TakePiece();
  piece.set_end_task(end_task);
  if (!order_.plan.lists_witnesses) {
    piece.set_count(count_);
    piece.set_checksum(checksum_);
  }
  *piece.mutable_timings() = timings;
  next_task_ = end_task;
  count_ = 0;
  checksum_ = 0;
  control_.Publish(std::move(piece));
}

void Harvest::FinishOnHost(Uint128 n) {
  const Plan& plan = order_.plan;
  if (plan.engine == Engine::kBounded && !order_.rules.IsAlive(n, order_.last_step())) return;
  ++count_;
  if (plan.lists_witnesses) witnesses_.push_back(n);
  const std::optional<Delays> delays = DelaysOf(n, plan.step_budget);
  if (!delays) {
    unresolved_.push_back(n);
    return;
  }
  checksum_ += static_cast<uint64_t>(n) * (delays->In(plan.steps) + 1);
  if (delays->In(plan.steps) >= plan.min_delay) hits_.push_back({n, *delays});
}

void Harvest::DropDominatedHits() {
  std::ranges::sort(hits_, {}, &Hit::n);
  std::vector<Hit> leaders;
  const Steps steps = order_.plan.steps;
  for (const Hit& hit : hits_) {
    if (leaders.empty() || hit.delays.In(steps) > leaders.back().delays.In(steps)) {
      leaders.push_back(hit);
    }
  }
  hits_ = std::move(leaders);
}

v1::Progress Harvest::TakePiece() {
  v1::Progress piece;
  piece.set_first_task(next_task_);
  piece.set_end_task(next_task_);
  v1::CollatzFindings& findings = *piece.mutable_collatz();
  size_t room = kMaxFindingsPerReport;
  const auto take = [&room](auto& items, auto add) {
    const auto end = items.begin() + static_cast<ptrdiff_t>(std::min(room, items.size()));
    room -= end - items.begin();
    std::for_each(items.begin(), end, add);
    items.erase(items.begin(), end);
  };
  take(hits_, [&](const Hit& hit) {
    Confirm(DelaysOf(hit.n, order_.plan.step_budget) == hit.delays, hit.n);
    v1::Hit& added = *findings.add_hits();
    added.set_n(ToDecimal(hit.n));
    added.set_delay(hit.delays.standard);
    added.set_shortcut_delay(hit.delays.shortcut);
  });
  take(witnesses_, [&](Uint128 n) { findings.add_witnesses(ToDecimal(n)); });
  take(unresolved_, [&](Uint128 n) { findings.add_unresolved(ToDecimal(n)); });
  return piece;
}

}  // namespace hailstone::collatz
