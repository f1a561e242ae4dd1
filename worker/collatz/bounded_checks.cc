#include "worker/collatz/bounded_checks.h"

#include <cmath>

#include "worker/collatz/iterate.h"

namespace hailstone::collatz {
namespace {

constexpr size_t kCheckedPrefixes = 256;

bool IsAliveAt(const Order& order, Uint128 n, uint32_t steps) {
  return order.rules->IsAlive(n, std::min(steps, order.last_step()));
}

bool IsAloftAt(const Order& order, Uint128 n, uint32_t steps) {
  return order.has_ceiling() && IsAloft(order.tables, n, std::min(steps, order.last_step()));
}

bool GoesOutAt(const Order& order, Uint128 n, uint32_t step) {
  return step > 0 && IsAliveAt(order, n, step - 1) && !IsAliveAt(order, n, step);
}

// A start with these low bits, which the mod 9 rule keeps.
Uint128 StartEndingIn(uint64_t low, uint32_t bits) {
  Uint128 n = low + (Uint128{1} << bits);
  while (HasSmallerAncestor(n)) n += Uint128{1} << bits;
  return n;
}

}  // namespace

void CheckPrefixCount(const Order& order, uint32_t bits, uint32_t count) {
  // Over so few steps the share is exact, but for a rounding far below one prefix.
  const double share =
      order.rules->AliveShare(std::min(bits, order.last_step())) * (order.plan.mod9 ? 9.0 / 5 : 1);
  ConfirmCount("live prefixes listed", count,
               std::llround(std::ldexp(share, static_cast<int>(bits))));
}

void CheckPrefixes(const Order& order, uint32_t bits, std::span<const Prefix> prefixes) {
  std::vector<bool> seen(size_t{1} << bits);
  for (const Prefix& prefix : prefixes) {
    ConfirmResidue(prefix.low < seen.size() && !seen[prefix.low], prefix.low);
    seen[prefix.low] = true;
  }
  for (size_t i = 0; i < prefixes.size(); i += prefixes.size() / kCheckedPrefixes + 1) {
    const Prefix& prefix = prefixes[i];
    ConfirmResidue(IsAliveAt(order, StartEndingIn(prefix.low, bits), bits) &&
                       AfterSteps(prefix.low, bits) == Iterate{prefix.value, prefix.odd_steps} &&
                       prefix.factor == PowerOfThree(prefix.odd_steps),
                   prefix.low);
  }
}

uint32_t BoundedChecks::Check(const LaunchedBatch& launch, const BatchSummary& summary,
                              std::span<const Finding> findings) const {
  const Batch& batch = launch.batch;
  CheckAccounts(batch.nonce, batch.items, summary.residues_kept() * launch.ProgressionsPerResidue(),
                summary, findings);
  for (const ResidueSample& sample : launch.Owed(summary.residue_samples, batch.items)) {
    CheckResidue(launch, sample);
  }
  uint32_t passed = 0;
  for (const auto& sample : launch.Owed(summary.progression_samples, summary.tested.units)) {
    launch.CheckProgression(sample);
    passed += CheckPasses(launch, sample) ? 1 : 0;
  }
  const SumsChecker sums(order, findings);
  for (const SumsSample& sample : launch.Owed(summary.sums_samples, summary.survivors)) {
    const Uint128 n = sample.first.value();
    const bool out = sample.out_step != 0;
    ConfirmPath(n >= batch.lo && n < batch.hi && (!out || GoesOutAt(order, n, sample.out_step)), n);
    // One that is deferred may be out too.
    ConfirmPath(sample.count == 0 || IsAliveAt(order, n, order.last_step()), n);
    sums.Check(sample, out ? 0 : 1, 0);
  }
  return passed;
}

uint32_t BoundedChecks::ClassOf(Uint128 n) const {
  const uint32_t k = order.plan.geometry.k;
  if (IsAloftAt(order, n, k)) return kAloftClass;
  return std::min(AfterSteps(n, k).odd_steps - least_odd_steps, OpenClass(order.plan.engine));
}

void BoundedChecks::CheckResidue(const LaunchedBatch& launch, const ResidueSample& sample) const {
  const uint32_t k = launch.arguments.k;
  const uint64_t item = launch.batch.first_item % prefixes.size() + sample.item;
  const uint64_t residue =
      item / prefixes.size() << prefix_bits | prefixes[item % prefixes.size()].low;
  const uint64_t b = launch.arguments.first_b + residue;
  const Uint128 n = StartEndingIn(b, k);
  const bool right = IsAliveAt(order, n, k)
                         ? sample.list == ClassOf(n)
                         : sample.list == kDropped && GoesOutAt(order, n, sample.trace);
  ConfirmResidue(right && sample.residue == residue, b);
}

// One live start is enough to show wrong arithmetic, and it is one in about a hundred. The jumps
// only speed up the search for it: the scalar rules decide.
bool BoundedChecks::CheckPasses(const LaunchedBatch& launch,
                                const ProgressionSample& sample) const {
  ConfirmPath(sample.watched < std::max(sample.length, 1U), sample.first.value());
  const uint32_t watched = std::min(sample.length - sample.watched, kSampleWindow);
  const Uint128 first = sample.first.value() + launch.Stride() * sample.watched;
  const auto [value, odd_steps] = AfterSteps(first, launch.arguments.k);
  const Uint128 stride = AfterSteps(first + launch.Stride(), launch.arguments.k).value - value;
  const bool aloft = IsAloftAt(order, first, launch.arguments.k);
  for (uint32_t i = 0; i < watched; ++i) {
    const uint32_t bit = (launch.batch.nonce / 2 + i) % watched;
    const Uint128 n = first + launch.Stride() * bit;
    const bool may_last = aloft || course.MayLast(value + stride * bit, odd_steps);
    if (!may_last || !IsAliveAt(order, n, sampled_steps)) continue;
    ConfirmPath((sample.came_through[bit / 32] >> bit % 32 & 1) != 0, n);
    return true;
  }
  return false;
}

}  // namespace hailstone::collatz
