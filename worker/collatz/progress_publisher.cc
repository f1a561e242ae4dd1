#include "worker/collatz/progress_publisher.h"

#include <algorithm>
#include <utility>

#include "common/collatz/sieves.h"
#include "common/limits.h"
#include "worker/collatz/batch_checks.h"

namespace hailstone::collatz {

void ProgressPublisher::Add(const BatchSummary& summary, std::span<const Finding> findings) {
  const Plan& plan = order_.plan;
  uint64_t witness_count = 0;
  uint64_t witness_checksum = 0;
  for (const Finding& finding : findings) {
    const Uint128 n = finding.n.value();
    ConfirmPath(n >= plan.lo && n < plan.hi, n);
    if (finding.kinds == Finding::kDeferred) {
      FinishOnHost(n);
      continue;
    }
    // The host's arithmetic decides what is a hit, so a witness cannot hide one.
    const Delays delays{finding.steps + finding.odd_steps, finding.steps};
    ConfirmPath(DelaysOf(n, plan.step_budget) == delays, n);
    if (finding.kinds != KindsOf(order_, n, delays)) {
      throw opencl::WrongResult("the device misjudged whether " + ToDecimal(n) +
                                " is a hit or a witness");
    }
    if (IsHit(plan, n, delays)) AddHit(n, delays);
    if ((finding.kinds & Finding::kWitness) != 0) {
      ConfirmPath(IsCounted(plan, *order_.rules, n, order_.last_step()), n);
      if (IsSampled(n, delays.shortcut, order_.halvings)) witnesses_.push_back(n);
      ++witness_count;
      witness_checksum += ChecksumOf(plan, n, delays);
    }
  }
  if (order_.DeviceHalvings() == 0 &&
      (witness_count != summary.count() || witness_checksum != summary.checksum())) {
    throw opencl::WrongResult("the device's witnesses do not match its count and checksum");
  }
  count_ += summary.count();
  checksum_ += summary.checksum();
  if (order_.plan.records_only) DropDominatedHits();
  while (size() > kMaxFindingsPerReport) control_.Publish(TakePiece());
}

void ProgressPublisher::Publish(uint64_t end_task, const v1::StageTimings& timings) {
  v1::Progress piece = TakePiece();
  piece.set_end_task(end_task);
  if (HasChecksum(order_.plan)) {
    piece.set_count(count_);
    piece.set_checksum(checksum_);
  }
  *piece.mutable_timings() = timings;
  next_task_ = end_task;
  count_ = 0;
  checksum_ = 0;
  control_.Publish(std::move(piece));
}

void ProgressPublisher::FinishOnHost(Uint128 n) {
  const Plan& plan = order_.plan;
  if (plan.engine != Engine::kExhaustive && !order_.rules->IsAlive(n, order_.last_step())) return;
  ++count_;
  const std::optional<Delays> delays = DelaysOf(n, plan.step_budget);
  if (IsSampled(n, delays, order_.halvings)) witnesses_.push_back(n);
  if (!delays) {
    unresolved_.push_back(n);
    return;
  }
  checksum_ += ChecksumOf(plan, n, *delays);
  if (IsHit(plan, n, *delays)) AddHit(n, *delays);
}

void ProgressPublisher::AddHit(Uint128 n, const Delays& delays) {
  const Plan& plan = order_.plan;
  hits_.push_back({n, delays, plan.records_only ? ScoreOf(QuantityOf(plan), n, delays) : 0});
}

void ProgressPublisher::DropDominatedHits() {
  std::ranges::sort(hits_, {}, &Hit::n);
  std::vector<Hit> leaders;
  for (const Hit& hit : hits_) {
    if (leaders.empty() || hit.score > leaders.back().score) leaders.push_back(hit);
  }
  hits_ = std::move(leaders);
}

v1::Progress ProgressPublisher::TakePiece() {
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
