#include "common/collatz/sieves.h"

#include <algorithm>
#include <utility>

#include "common/collatz/rules.h"

namespace hailstone::collatz {
namespace {

// T^k(residue), and the odd steps on the way.
using Image = std::pair<Uint128, uint32_t>;

Image ImageOf(Uint128 residue, uint32_t k) {
  uint32_t odd_steps = 0;
  for (uint32_t step = 0; step < k; ++step) {
    const bool odd = (residue & 1) != 0;
    residue = (residue >> 1) + ((residue + 1) & -Uint128{odd});
    odd_steps += odd ? 1 : 0;
  }
  return {residue, odd_steps};
}

}  // namespace

std::vector<bool> KeptResidues(const Plan& plan, uint64_t first, uint64_t count) {
  std::vector<bool> kept(count, true);
  if (plan.delta_n == 0) return kept;
  // The residues 0 and 1 stand in for no other.
  const uint64_t lowest = std::max<uint64_t>(first, plan.delta_n + 2) - plan.delta_n;
  std::vector<Image> images;
  for (uint64_t residue = lowest; residue < first + count; ++residue) {
    const Image image = ImageOf(residue, plan.geometry.k);
    if (residue >= first) {
      const auto window = images.rbegin() + std::min<ptrdiff_t>(std::ssize(images), plan.delta_n);
      kept[residue - first] = std::find(images.rbegin(), window, image) == window;
    }
    images.push_back(image);
  }
  return kept;
}

bool IsSievedOut(const Plan& plan, Uint128 n) {
  if (plan.engine != Engine::kExhaustive) return plan.mod9 && HasSmallerAncestor(n);
  const uint32_t k = plan.geometry.k;
  if (n >> k == 0) return false;
  if (plan.mod9 && HasSmallerAncestor(n)) return true;
  return !KeptResidues(plan, static_cast<uint64_t>(n) & ((uint64_t{1} << k) - 1), 1).front();
}

bool IsCounted(const Plan& plan, const RuleSet& rules, Uint128 n, uint32_t steps) {
  return plan.engine == Engine::kExhaustive ? !IsSievedOut(plan, n) : rules.IsAlive(n, steps);
}

}  // namespace hailstone::collatz
