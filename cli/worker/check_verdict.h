#pragma once

#include <gmpxx.h>

#include <string>

#include "common/collatz/trajectory.h"

namespace hailstone::cli {

// How a start stands to the published delay records, and then to the class, path and glide records
// if it is one of them or beats them. The clauses have "; " between them.
std::string VerdictOn(const mpz_class& n, const collatz::Trajectory& path);

}  // namespace hailstone::cli
