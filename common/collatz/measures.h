// Measures of a path whose records are all class records. docs/algorithm.md says why.
#pragma once

#include <optional>

#include "common/collatz/delay.h"
#include "common/collatz/trajectory.h"

namespace hailstone::collatz {

// With O odd and E even steps of the standard path: O/E, E/ln n and 5·O - 3·E.
enum class PathMeasure { kCompleteness, kGamma, kStrength };

const char* NameOf(PathMeasure measure);

// Nothing for the two that 1 does not have.
std::optional<double> MeasureOf(PathMeasure measure, Uint128 n, const Delays& delays);
std::optional<double> MeasureOf(PathMeasure measure, const mpz_class& n, const Trajectory& path);

// Roosendaal's 2^E / (3^O·n): the factor by which the +1s of the odd steps have raised the path.
double ResidueOf(const mpz_class& n, const Trajectory& path);

}  // namespace hailstone::collatz
