#include "common/collatz/measures.h"

#include <cmath>

namespace hailstone::collatz {

const char* NameOf(PathMeasure measure) {
  if (measure == PathMeasure::kCompleteness) return "completeness";
  return measure == PathMeasure::kGamma ? "gamma" : "strength";
}

std::optional<double> MeasureOf(PathMeasure measure, Uint128 n, const Delays& delays) {
  const double even = delays.shortcut;
  const double odd = delays.standard - delays.shortcut;
  if (measure == PathMeasure::kStrength) return 5 * odd - 3 * even;
  if (n == 1) return std::nullopt;
  return measure == PathMeasure::kCompleteness ? odd / even
                                               : even / std::log(static_cast<double>(n));
}

}  // namespace hailstone::collatz
