#include "common/collatz/layout.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "common/collatz/codec.h"
#include "common/collatz/descent_rules.h"
#include "common/collatz/live_residues.h"
#include "common/collatz/rule_set.h"

namespace hailstone::collatz {
namespace {

int FloorLog2(Uint128 value) {
  int log = 0;
  while ((value >>= 1) != 0) ++log;
  return log;
}

// A short block has a tight bound and a fresh staircase, but each block costs a round trip and its
// tables, and the join goes deeper in a long one. So blocks are long while they take no time, and
// later shrink to about a twentieth of their start, or some hours of a fast GPU.
int BlockBits(Uint128 lo) {
  const int bits = FloorLog2(lo);
  // The exhaustive engine needs no staircase. Growing sixteenfold still keeps its hits few.
  if (bits < 22) return std::clamp(bits + 1, 7, 19);
  if (bits < 28) return bits - 4;
  if (bits < 44) return bits - 6;
  return std::min(bits - 7, 58);
}

Plan LayOutWithin(Uint128 lo, Uint128 limit, Engine engine, int block_bits) {
  Plan plan;
  plan.engine = engine;
  const bool bounded = engine != Engine::kExhaustive;
  const Uint128 size = Uint128{9} << block_bits;
  plan.lo = lo;
  plan.hi = std::min(limit, (lo / size + 1) * size);

  // A larger k sieves out more, but a row needs many starts to be worth making, and the more so the
  // sooner they go out. Past 52, the join's lists would not fit a small card.
  const int range_bits = FloorLog2(plan.hi - lo - 1);
  const bool prunes_soon = bounded && engine != Engine::kBounded;
  const int row_bits = prunes_soon ? FloorLog2((plan.hi - lo) / 3 * 2) : range_bits;
  const int k = std::clamp(row_bits - (bounded ? 15 : 10), 4, 52);
  const int a_bits = std::max(range_bits - k, 0);
  const int task_size = std::min((bounded ? 32 : 24) - a_bits, k - 2);
  // A short range far out keeps its small k, and takes the longest block that this k allows.
  plan.geometry = {.k = static_cast<uint32_t>(k),
                   .task_size = static_cast<uint32_t>(task_size),
                   .task_size_kernel2 = static_cast<uint32_t>(std::min(block_bits, k + 27))};
  plan.block = lo / plan.geometry.BlockSize();
  plan.hi = std::min(plan.hi, (plan.block + 1) * plan.geometry.BlockSize());
  plan.delta_n = bounded ? 0 : 64;
  return plan;
}

}  // namespace

Plan LayOutBlock(Uint128 lo, Uint128 limit, Engine engine) {
  if (lo / 2 <= kDefaultFloor) engine = Engine::kExhaustive;
  const Plan block = LayOutWithin(lo, limit, engine, BlockBits(lo));
  const Uint128 size = Uint128{9} << BlockBits(lo);
  // A search that begins late in a block that is worth slicing takes the next with it.
  const bool is_remnant = engine == Engine::kBounded && block.hi < limit &&
                          block.hi - lo < size / 2 &&
                          static_cast<double>(size) >= kLeastSlicedNumbers;
  return is_remnant ? LayOutRange(lo, std::min(limit, block.hi + size), engine) : block;
}

Plan LayOutRange(Uint128 lo, Uint128 hi, Engine engine) {
  return LayOutWithin(lo, hi, engine, std::max(FloorLog2(hi), 7));
}

Plan LayOutDescentBlock(Uint128 lo, Uint128 limit, Engine engine, const mpz_class& to_beat) {
  constexpr Uint128 kFirstEnd = 1 << 10;
  // A path rises by a factor f about once in f starts, and glides twice as rarely for 30 steps
  // more.
  const double rarity_bits = engine == Engine::kPath
                                 ? std::log2(1 + to_beat.get_d() / static_cast<double>(lo))
                                 : to_beat.get_d() / 30;
  const Uint128 longest = Uint128{1} << static_cast<int>(std::min(16 + rarity_bits, 72.0));
  const Uint128 length = lo < kFirstDescentOctave / 4 ? 7 * lo : lo;
  Uint128 hi = std::max(kFirstEnd, lo + std::min(length, longest));
  // A short last block would sieve less.
  if (limit < hi + (hi - lo) / 2) hi = limit;
  // A path's block that ends past this has no rules, and the host would follow every start.
  const double pruned_to = to_beat.get_d() / (1 << kLeastHeadroomBits);
  if (engine == Engine::kPath && pruned_to >= 2 * static_cast<double>(lo) &&
      pruned_to < static_cast<double>(hi)) {
    hi = static_cast<Uint128>(pruned_to);
  }
  return LayOutRange(lo, hi, engine);
}

void CompleteDescentPlan(Steps steps, const mpz_class& to_beat, Plan& plan) {
  plan.rule_version = (plan.engine == Engine::kPath ? kRuleVersion3 : kRuleVersion4).number;
  plan.steps = steps;
  plan.min_score = to_beat + 1;
  plan.records_only = true;
  plan.mod9 = plan.lo >= 3;
  plan.floor =
      static_cast<uint64_t>(std::clamp<Uint128>(plan.lo, kLeastDescentFloor, kDefaultFloor));
}

void CutIntoSlices(Plan& plan) {
  constexpr uint64_t kMostListBytes = uint64_t{1} << 30;
  const RuleTables tables = TablesOf(plan);
  Geometry& geometry = plan.geometry;
  for (uint32_t k = geometry.k; k + 27 >= geometry.task_size_kernel2; --k) {
    const LiveResidues residues(tables, k, tables.need.size() - 1);
    if (residues.SplitWithin(kMostListBytes).Bytes() > kMostListBytes) continue;
    geometry.k = k;
    geometry.task_size = std::min(geometry.task_size, k);
    geometry.column_steps.clear();
    const double starts_per_residue =
        std::ldexp(static_cast<double>(plan.hi - plan.lo), -static_cast<int>(k)) *
        (plan.mod9 ? 5.0 / 9 : 1);
    for (const ResidueCount& count : residues.After(k)) {
      const double columns = static_cast<double>(count.live) * starts_per_residue / kRowsPerColumn;
      geometry.column_steps.push_back(
          std::min<uint32_t>(std::llround(std::log2(std::max(columns, 1.0))), kMaxColumnSteps));
    }
    return;
  }
}

void CutIntoTasks(Plan& plan, double least_sliced_numbers) {
  if (plan.engine == Engine::kExhaustive) return;
  // Where more are left, the coordinator checks a lease by drawing starts from it, and it cannot
  // draw them from a slice.
  constexpr double kMostSlicedShare = 0x1p-20;
  // In steps by jumps, of which a CPU takes this many in about a second.
  constexpr double kMostStepsPerTask = 0x1p32;
  // What the rules never put out is run to its end, one slow step at a time.
  constexpr double kStepsPerSurvivor = 10'000;
  const auto prepared = RulesOf(plan);
  const RuleSet& rules = *prepared;
  plan.geometry.column_steps.clear();
  if (static_cast<double>(plan.hi - plan.lo) >= least_sliced_numbers &&
      rules.AliveShare(rules.LastStep()) <= kMostSlicedShare) {
    CutIntoSlices(plan);
  }
  double steps_per_number = kStepsPerSurvivor * rules.AliveShare(rules.LastStep());
  for (uint32_t s = plan.geometry.k; s < rules.LastStep(); ++s)
    steps_per_number += rules.AliveShare(s);
  const double steps = steps_per_number * static_cast<double>(plan.hi - plan.lo);
  Geometry& geometry = plan.geometry;
  while (geometry.task_size > 0 &&
         steps > kMostStepsPerTask * static_cast<double>(geometry.TaskCount()))
    --geometry.task_size;
}

bool ListsWitnesses(const Plan& plan, Uint128 search_end, const WitnessLimits& limits) {
  if (search_end > limits.past) return true;
  if (plan.engine == Engine::kExhaustive) return false;
  const auto rules = RulesOf(plan);
  return rules->AliveShare(rules->LastStep()) * static_cast<double>(plan.hi - plan.lo) <=
         limits.per_block;
}

Plan PlanTask(const v1::TaskSelection& selection, Uint128 block) {
  Plan plan;
  plan.geometry = FromProto(selection.geometry());
  plan.block = block;
  plan.lo = std::max(block * plan.geometry.BlockSize(), Uint128{1} << plan.geometry.k);
  plan.hi = (block + 1) * plan.geometry.BlockSize();
  plan.engine = Engine::kExhaustive;
  plan.steps = Steps::kShortcut;
  plan.min_delay = selection.steps_max() + 1;
  plan.mod9 = true;
  plan.delta_n = selection.delta_n();
  plan.k2 = selection.k2();
  return plan;
}

absl::Status ValidateSelection(const v1::TaskSelection& selection) {
  const Geometry geometry = FromProto(selection.geometry());
  RETURN_IF_ERROR(ValidateGeometry(geometry));
  ASSIGN_OR_RETURN(const Uint128 first, WideField("TASK_ID_KERNEL2", selection.first_block()));
  ASSIGN_OR_RETURN(const Uint128 last, WideField("TASK_ID_KERNEL2", selection.last_block()));
  if (const Uint128 blocks = kStartLimit / geometry.BlockSize(); last >= blocks) {
    return absl::InvalidArgumentError(
        absl::StrCat("TASK_ID_KERNEL2 must be below ", ToDecimal(blocks),
                     ", since starts are below 2^96, not ", ToDecimal(last)));
  }
  if (first > last) return absl::InvalidArgumentError("the range of blocks is reversed");
  if (selection.last_task() >= geometry.TaskCount()) {
    return absl::InvalidArgumentError(
        absl::StrCat("TASK_ID must be below 2^(k - task size) = ", geometry.TaskCount(), ", not ",
                     selection.last_task()));
  }
  if (selection.first_task() > selection.last_task()) {
    return absl::InvalidArgumentError("the range of tasks is reversed");
  }
  if (selection.steps_max() >= kDefaultStepBudget) {
    return absl::InvalidArgumentError(
        absl::StrCat("--steps-max must be below ", kDefaultStepBudget));
  }
  return ValidatePlan(PlanTask(selection, last));
}

}  // namespace hailstone::collatz
