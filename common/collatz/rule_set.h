// A rule version fixes which starts of a plan are alive, and so its witnesses and checksums. Once
// released it never changes: ledgers and evidence depend on it. Each has a file, and a line in
// rule_set.cc.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "common/collatz/plan.h"

namespace hailstone::collatz {

// One version's rules for one plan. Thread-safe.
class RuleSet {
 public:
  virtual ~RuleSet() = default;

  // Whether no rule fires at steps 0 to `steps`.
  virtual bool IsAlive(Uint128 n, uint32_t steps) const = 0;

  // Nothing goes out after this step.
  virtual uint32_t LastStep() const = 0;

  // The expected share of all numbers that is alive at `steps`.
  virtual double AliveShare(uint32_t steps) const = 0;

  // For each step, the same with starts whose paths have merged counted as one. Those share one
  // fate, so it is these that are as scattered as Poisson's law says. It takes milliseconds.
  virtual std::vector<double> DistinctPathShares() const = 0;

  // The step at which about `wanted` of `numbers` starts are alive, or else LastStep.
  uint32_t WitnessSteps(double numbers, double wanted) const;
};

struct RuleVersion {
  uint32_t number = 0;
  // Refuses a plan that the version's proof does not cover.
  absl::Status (*validate)(const Plan&) = nullptr;
  std::unique_ptr<const RuleSet> (*prepare)(const Plan&) = nullptr;
};

// Null if this program does not know it.
const RuleVersion* FindRuleVersion(uint32_t number);
std::vector<uint32_t> KnownRuleVersions();

// `plan` must be valid.
std::unique_ptr<const RuleSet> RulesOf(const Plan& plan);

}  // namespace hailstone::collatz
