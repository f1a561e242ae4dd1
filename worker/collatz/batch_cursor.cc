#include "worker/collatz/batch_cursor.h"

#include <algorithm>

namespace hailstone::collatz {

BatchCursor::BatchCursor(const Plan& plan, const BatchLimits& limits, uint64_t first_task,
                         uint64_t end_task)
    : lo_(plan.lo),
      hi_(plan.hi),
      k_(plan.geometry.k),
      items_per_task_(limits.items_per_task),
      max_items_(limits.max_items),
      end_task_(end_task),
      task_(first_task),
      from_(plan.lo) {}

Batch BatchCursor::Take(double items) {
  Batch batch{.task = task_, .first_item = item_, .items = 1, .lo = from_, .hi = hi_};
  const auto whole = static_cast<uint64_t>(std::min(items, static_cast<double>(max_items_)));
  if (whole == 0) {
    const auto length = static_cast<Uint128>(items * static_cast<double>(hi_ - lo_));
    batch.hi = std::min(hi_, from_ + std::max(length, Uint128{1} << k_));
  } else if (between_tasks() && whole >= items_per_task_) {
    batch.items = std::min(whole / items_per_task_, end_task_ - task_) * items_per_task_;
  } else if (between_items()) {
    batch.items = std::min(whole, items_per_task_ - item_);
  }
  from_ = batch.hi < hi_ ? batch.hi : lo_;
  if (between_items()) item_ += batch.items;
  task_ += item_ / items_per_task_;
  item_ %= items_per_task_;
  return batch;
}

double BatchCursor::SizeOf(const Batch& batch) const {
  return static_cast<double>(batch.items) * static_cast<double>(batch.hi - batch.lo) /
         static_cast<double>(hi_ - lo_);
}

}  // namespace hailstone::collatz
