// A block's plan: all that decides its answers, and nothing that decides only its speed.
#pragma once

#include <cstdint>
#include <vector>

#include "common/big.h"
#include "common/collatz/curve.h"
#include "common/status.h"
#include "common/uint128.h"

namespace hailstone::collatz {

inline constexpr uint64_t kDefaultFloor = uint64_t{1} << 20;
inline constexpr uint32_t kDefaultStepBudget = 100'000;
// After k steps a start is below 2^96·1.5^k, which must fit in 128 bits.
inline constexpr uint32_t kMaxK = 54;
// 9·2^L must fit in 64 bits.
inline constexpr uint32_t kMaxColumnSteps = 60;
inline constexpr uint32_t kMaxDeltaN = 1024;

enum class Steps { kStandard, kShortcut };
enum class Engine { kBounded, kExhaustive, kCensus, kPath, kGlide };

// The path and glide engines follow a start only until it has come down to where it began.
inline bool IsDescent(Engine engine) { return engine == Engine::kPath || engine == Engine::kGlide; }
// Whether the engine's rules spare the starts that rise far.
inline bool HasCeiling(Engine engine) {
  return engine == Engine::kCensus || engine == Engine::kPath;
}

const char* NameOf(Steps steps);
const char* NameOf(Engine engine);

// A block is 9·2^task_size_kernel2 starts. Each start has one of 2^k places, and a task is
// 2^task_size places in a row. The place of A·2^k + B is its residue B or, in a block that is cut
// into slices, the leading k bits of its row's position (docs/join.md).
struct Geometry {
  uint32_t k = 0;
  uint32_t task_size = 0;
  uint32_t task_size_kernel2 = 0;
  // For slices alone: the L of the rows with 0, 1 … k odd steps.
  std::vector<uint32_t> column_steps = {};

  bool IsSliced() const { return !column_steps.empty(); }
  uint64_t TaskCount() const { return uint64_t{1} << (k - task_size); }
  Uint128 BlockSize() const { return Uint128{9} << task_size_kernel2; }
  uint64_t PlaceOf(Uint128 n) const;
  uint64_t TaskOf(Uint128 n) const { return PlaceOf(n) >> task_size; }
  bool operator==(const Geometry&) const = default;
};

struct Stair {
  Uint128 n = 0;
  uint32_t delay = 0;

  bool operator==(const Stair&) const = default;
};

// Whether some stair up to `start` has at least its delay. The stairs ascend.
bool Reaches(const std::vector<Stair>& stairs, const Stair& start);

// Those of the ascending `starts` that take more steps than all before them.
std::vector<Stair> RecordsAmong(const std::vector<Stair>& starts);

// Every record below `frontier`, ascending.
struct Staircase {
  std::vector<Stair> stairs;
  Uint128 frontier = 1;

  bool operator==(const Staircase&) const = default;
};

// The fields are those of v1::CollatzPlan, which describes them.
struct Plan {
  uint32_t rule_version = 1;
  Geometry geometry;
  Uint128 block = 0;  // TASK_ID_KERNEL2
  Uint128 lo = 1;     // [lo, hi) lies within the block.
  Uint128 hi = 1;
  Engine engine = Engine::kBounded;
  Steps steps = Steps::kStandard;
  uint32_t min_delay = 0;
  bool records_only = false;
  bool mod9 = false;
  uint32_t delta_n = 0;
  uint32_t k2 = 16;
  Staircase staircase;
  uint64_t floor = kDefaultFloor;
  uint32_t slack_numerator = 1001;
  uint32_t slack_denominator = 1000;
  bool lists_witnesses = false;
  uint32_t step_budget = kDefaultStepBudget;
  Curve curve;
  uint32_t ceiling_height = 0;  // K
  mpz_class min_score = 0;

  bool operator==(const Plan&) const = default;
};

// The exhaustive engine is the independent check, so its audits compare every start's delay.
inline bool HasChecksum(const Plan& plan) {
  return !plan.lists_witnesses || plan.engine == Engine::kExhaustive;
}

// Refuses, naming the cause, what the kernels cannot run or the rules' proof does not cover.
absl::Status ValidateGeometry(const Geometry& geometry);
absl::Status ValidateStaircase(const Staircase& staircase);
absl::Status ValidatePlan(const Plan& plan);

}  // namespace hailstone::collatz
