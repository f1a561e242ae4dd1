#include "common/collatz/rule_set.h"

#include <algorithm>
#include <array>

#include "common/collatz/rules.h"

namespace hailstone::collatz {
namespace {

constexpr std::array kRuleVersions = {&kRuleVersion1};

}  // namespace

const RuleVersion* FindRuleVersion(uint32_t number) {
  const auto* found = std::ranges::find(kRuleVersions, number, &RuleVersion::number);
  return found == kRuleVersions.end() ? nullptr : *found;
}

std::vector<uint32_t> KnownRuleVersions() {
  std::vector<uint32_t> numbers(kRuleVersions.size());
  std::ranges::transform(kRuleVersions, numbers.begin(), &RuleVersion::number);
  return numbers;
}

std::unique_ptr<const RuleSet> RulesOf(const Plan& plan) {
  return FindRuleVersion(plan.rule_version)->prepare(plan);
}

}  // namespace hailstone::collatz
