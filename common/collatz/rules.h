// Rule version 1 in scalar form, frozen. It defines which starts are alive; the kernels only find
// them faster. docs/algorithm.md proves that they lose no start that the plan asks for.
#pragma once

#include <cstdint>
#include <vector>

#include "common/collatz/phase.h"
#include "common/collatz/rule_set.h"

namespace hailstone::collatz {

// The rules stop here at the latest, which bounds their tables.
inline constexpr uint32_t kMaxRuleSteps = 3000;

// Whether n ≡ 2, 4, 5 or 8 (mod 9). From 3 on, such a start has a smaller ancestor.
inline bool HasSmallerAncestor(Uint128 n) { return (0b100110100 >> (n % 9) & 1) != 0; }

// Refuses a range, staircase, floor or slack for which NeedTable proves nothing.
absl::Status ValidateBound(const Plan& plan);

// need[s] is the fewest odd steps among the first s with which a start can still reach the plan's
// min_delay. The table ends at the last step at which the rules apply.
std::vector<uint32_t> NeedTable(const Plan& plan);

class Rules final : public RuleSet {
 public:
  explicit Rules(const Plan& plan) : Rules(NeedTable(plan), plan.mod9) {}
  Rules(std::vector<uint32_t> need, bool mod9, Merges merges = Merges::kPutOut);

  bool IsAlive(Uint128 n, uint32_t steps) const override;
  uint32_t LastStep() const override { return static_cast<uint32_t>(need_.size() - 1); }
  double AliveShare(uint32_t steps) const override;
  std::vector<double> DistinctPathShares() const override;

 private:
  std::vector<uint32_t> need_;
  bool mod9_;
  Merges merges_;
  std::vector<double> alive_share_;
};

extern const RuleVersion kRuleVersion1;

}  // namespace hailstone::collatz
