#include "common/collatz/plan.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "common/collatz/iterate.h"
#include "common/collatz/rule_set.h"
#include "common/collatz/score.h"

namespace hailstone::collatz {
namespace {

absl::Status CheckBetween(const char* name, uint64_t value, uint64_t least, uint64_t most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(name, " must be from ", least, " to ", most, ", not ", value));
}

absl::Status ValidatePlanRange(const Plan& plan) {
  if (plan.lo < 1 || plan.lo >= plan.hi) {
    return absl::InvalidArgumentError("the plan's range is empty or starts below 1");
  }
  if (plan.hi > kStartLimit) return absl::InvalidArgumentError("starts must be below 2^96");
  const Uint128 size = plan.geometry.BlockSize();
  if (plan.lo / size != plan.block || (plan.hi - 1) / size != plan.block) {
    return absl::InvalidArgumentError("the plan's range is not within its block");
  }
  return absl::OkStatus();
}

}  // namespace

const char* NameOf(Steps steps) { return steps == Steps::kShortcut ? "shortcut" : "standard"; }

const char* NameOf(Engine engine) {
  static constexpr std::array kNames = {"bounded", "exhaustive", "census", "path", "glide"};
  return kNames.at(static_cast<size_t>(engine));
}

uint64_t Geometry::PlaceOf(Uint128 n) const {
  if (!IsSliced()) return static_cast<uint64_t>(n) & ((uint64_t{1} << k) - 1);
  const auto [value, odd_steps] = AfterSteps(n, k);
  const uint32_t steps = column_steps[odd_steps];
  const Uint128 column = (value + 1) * PowerOfAThird(odd_steps + 2) % (Uint128{1} << steps);
  const Uint128 circle = Uint128{9} << (k + steps);
  const Uint128 sum = ((9 * column << k) + circle - (n + 1) % circle) % circle;
  return static_cast<uint64_t>(sum >> steps) / 9;
}

bool Reaches(const std::vector<Stair>& stairs, const Stair& start) {
  const auto above = std::ranges::upper_bound(stairs, start.n, {}, &Stair::n);
  return above != stairs.begin() && std::prev(above)->delay >= start.delay;
}

std::vector<Stair> RecordsAmong(const std::vector<Stair>& starts) {
  std::vector<Stair> records;
  for (const Stair& start : starts) {
    if (records.empty() || start.delay > records.back().delay) records.push_back(start);
  }
  return records;
}

absl::Status ValidateGeometry(const Geometry& geometry) {
  RETURN_IF_ERROR(CheckBetween("--k", geometry.k, 2, kMaxK));
  RETURN_IF_ERROR(CheckBetween("--task-size", geometry.task_size, 0, std::min(geometry.k, 32U)));
  if (geometry.IsSliced()) {
    if (geometry.column_steps.size() != geometry.k + 1) {
      return absl::InvalidArgumentError("slices need column steps for 0 to k odd steps");
    }
    RETURN_IF_ERROR(CheckBetween("a class's column steps", std::ranges::max(geometry.column_steps),
                                 0, kMaxColumnSteps));
  }
  // A block's values of A are counted in 32 bits.
  return CheckBetween("--task-size-kernel2", geometry.task_size_kernel2, geometry.k,
                      geometry.k + 27);
}

absl::Status ValidateStaircase(const Staircase& staircase) {
  return ValidateTable({AsScored(staircase.stairs), staircase.frontier});
}

absl::Status ValidatePlan(const Plan& plan) {
  const RuleVersion* rules = FindRuleVersion(plan.rule_version);
  if (rules == nullptr) {
    return absl::InvalidArgumentError(absl::StrCat("the plan has rule version ", plan.rule_version,
                                                   ", which needs a newer Hailstone"));
  }
  RETURN_IF_ERROR(ValidateGeometry(plan.geometry));
  RETURN_IF_ERROR(ValidatePlanRange(plan));
  RETURN_IF_ERROR(CheckBetween("the step budget", plan.step_budget, 1, 10'000'000));
  if (plan.engine != Engine::kExhaustive) return rules->validate(plan);
  if (plan.rule_version != 1)
    return absl::InvalidArgumentError("the exhaustive engine has no rules");
  if (plan.geometry.IsSliced()) {
    return absl::InvalidArgumentError("the exhaustive engine's tasks cannot be slices");
  }
  // 3^k2 must fit in 32 bits.
  RETURN_IF_ERROR(CheckBetween("--k2", plan.k2, 2, 20));
  return CheckBetween("--delta-n", plan.delta_n, 0, kMaxDeltaN);
}

}  // namespace hailstone::collatz
