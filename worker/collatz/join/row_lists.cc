#include "worker/collatz/join/row_lists.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "worker/collatz/batch_checks.h"

namespace hailstone::collatz {
namespace {

// Heads grow by this many steps at a time, so that few dead ones are tried.
constexpr uint32_t kStepsAtOnce = 8;
constexpr double kItemsPerLaunch = 1 << 20;

}  // namespace

void RowLists::Load(JoinDevice& join, const Order& order, const LiveResidues& residues,
                    uint64_t bytes) {
  const Geometry& geometry = order.plan.geometry;
  Key key{order.tables, std::min(order.last_step(), geometry.k), geometry.column_steps};
  if (key_ == key) return;
  *this = {};
  const ListSplit split = residues.SplitWithin(bytes);
  join.device.RequireMemory(split.Bytes());
  head_steps = split.head_steps;
  join.Reserve(tally_, 1);
  ListHeads(join, order, residues);
  SortHeads(join, geometry);
  ListTails(join, order, residues);
  key_ = std::move(key);
}

template <typename... Arguments>
Tally RowLists::Tallied(JoinDevice& join, const opencl::Kernel& kernel, uint32_t count,
                        double items_per_element, const Arguments&... arguments) {
  WriteChecked(join.queue, tally_, {Tally{0, 0}});
  const auto most = static_cast<uint32_t>(kItemsPerLaunch / items_per_element);
  for (uint32_t first = 0; first < count; first += most) {
    const uint32_t length = std::min(most, count - first);
    join.queue.Launch(kernel,
                      join.Items(static_cast<uint64_t>(std::ceil(length * items_per_element))),
                      first, first + length, arguments..., tally_);
  }
  return join.queue.Read(tally_).front();
}

void RowLists::ListHeads(JoinDevice& join, const Order& order, const LiveResidues& residues) {
  join.Reserve(heads, 1);
  head_tally = {.count = 1, .digest = 0};
  uint32_t before = 0;
  do {
    const uint32_t steps = head_steps == 0 ? 0 : (head_steps - before - 1) % kStepsAtOnce + 1;
    const auto count = static_cast<uint32_t>(residues.TotalAfter(before + steps));
    const opencl::Buffer<Wide> shorter = std::exchange(heads, join.device.Allocate<Wide>(count));
    head_tally = Tallied(join, join.kernels->list_heads, head_tally.count, 1 << steps, shorter,
                         before, steps, join.rules, order.last_step(), join.thirds, heads, count);
    ConfirmCount("live heads listed", head_tally.count, count);
    before += steps;
  } while (before < head_steps);
}

// Every batch digests the heads, which shows any that this has lost.
void RowLists::SortHeads(JoinDevice& join, const Geometry& geometry) {
  // A head's state has six bits for its odd steps.
  const auto bits = static_cast<uint32_t>(std::bit_width(head_tally.count / 256));
  const auto buckets = join.device.Allocate<uint32_t>(size_t{64} << bits);
  const auto sorted = join.device.Allocate<Wide>(head_tally.count);
  const auto run = [&](SortPass pass) {
    join.queue.Launch(join.kernels->sort_heads, join.Items(head_tally.count), pass, heads,
                      head_tally.count, geometry.k, std::ranges::max(geometry.column_steps), bits,
                      buckets, sorted);
  };
  std::vector<opencl::Event> scans;
  join.queue.Clear(buckets);
  // New memory may still hold an earlier list, which would hide a launch that skips work.
  join.queue.Clear(sorted);
  run(SortPass::kCount);
  join.Scan(buckets, buckets.size(), scans);
  run(SortPass::kPlace);
  join.queue.Finish();
  heads = sorted;
}

void RowLists::ListTails(JoinDevice& join, const Order& order, const LiveResidues& residues) {
  const Geometry& geometry = order.plan.geometry;
  const uint32_t steps = geometry.k - head_steps;
  TailOrder tail_order{.on_ceiling = 0,
                       .k = geometry.k,
                       .head_steps = head_steps,
                       .least_odd_steps = 0,
                       .padding = 0,
                       .last_step = order.last_step(),
                       .capacity = 0};
  std::vector<TailPart> table(size_t{kMaxK + 1} * (kMostTailSteps + 1));
  uint32_t buckets = 1;
  uint32_t items = 0;
  for (uint32_t c = 0; c <= head_steps; ++c) {
    const ResidueCount& count = residues.After(head_steps)[c];
    if (count.live == 0) continue;
    if (items == 0) tail_order.least_odd_steps = c;
    items = (c - tail_order.least_odd_steps + 1) << steps;
    tail_order.on_ceiling |= uint64_t{count.on_ceiling} << c;
    for (uint32_t odd_steps = 0; odd_steps <= steps; ++odd_steps) {
      const uint64_t most = residues.MostTails(head_steps, c, odd_steps);
      if (most == 0) continue;
      const auto bits = static_cast<uint32_t>(std::bit_width(most / 4));
      table[c * (kMostTailSteps + 1) + odd_steps] = {buckets, bits,
                                                     geometry.column_steps[c + odd_steps], 0};
      buckets += 1U << bits;
      runs += count.live;
    }
  }
  join.Reserve(parts, table.size());
  WriteChecked(join.queue, parts, table);
  join.Reserve(index, buckets + 3);
  join.Reserve(tails, 1);
  join.queue.Clear(index);

  const auto run = [&](SortPass pass) {
    const Tally done = Tallied(join, join.kernels->list_tails, items, 1.0 / kShare, pass,
                               tail_order, parts, join.rules, join.thirds, index, tails);
    ConfirmCount("tails tried", done.count, items);
    return done.digest;
  };
  tail_count = tail_order.capacity = run(SortPass::kCount);
  ConfirmNothingLost(tail_count <= items);
  join.Reserve(tails, tail_count);
  std::vector<opencl::Event> scans;
  join.Scan(index, buckets, scans);
  ConfirmCount("tails placed", run(SortPass::kPlace), tail_count);
  ConfirmCount("tails found in their places", run(SortPass::kFind), tail_count);
}

}  // namespace hailstone::collatz
