// Rule version 2 in scalar form: the forward half of a census. A start that goes out is no long
// runner, or else the backward walk reaches it from a smaller one. docs/algorithm.md has the proof.
#pragma once

#include <cstdint>
#include <vector>

#include "common/collatz/rule_set.h"

namespace hailstone::collatz {

// A start that is on the ceiling for this many steps in a row is a flyer. No jump is longer.
inline constexpr uint32_t kFlyerSteps = 13;
// The band reaches 3^K times past the last start, which must fit in 128 bits with room to spare.
inline constexpr uint32_t kMaxCeilingHeight = 12;

// By step, all of one length, in odd steps. Each is 0 where its rules have ended.
struct CensusTables {
  std::vector<uint32_t> need;        // The curve's. It never falls until it ends.
  std::vector<uint32_t> ceiling;     // With this many or more, the curve's rules do not fire.
  std::vector<uint32_t> stair_need;  // The staircase's, which binds every start. 0 through kMaxK.

  bool operator==(const CensusTables&) const = default;
};

CensusTables CensusTablesOf(const Plan& plan);

// Whether a start that is alive at this step of the tables is a flyer or on the ceiling.
bool IsAloft(const CensusTables& tables, Uint128 n, uint32_t step);

class CensusRules final : public RuleSet {
 public:
  explicit CensusRules(const Plan& plan) : CensusRules(CensusTablesOf(plan), plan.mod9) {}
  CensusRules(CensusTables tables, bool mod9);

  bool IsAlive(Uint128 n, uint32_t steps) const override;
  uint32_t LastStep() const override { return static_cast<uint32_t>(tables_.need.size() - 1); }
  double AliveShare(uint32_t steps) const override;
  std::vector<double> DistinctPathShares() const override;

 private:
  CensusTables tables_;
  bool mod9_;
  std::vector<double> alive_share_;
};

extern const RuleVersion kRuleVersion2;

}  // namespace hailstone::collatz
