#pragma once

#include <gmpxx.h>

#include <cstddef>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/input/claims.h"
#include "common/status.h"

namespace hailstone {

struct ListedStart {
  mpz_class n;  // Positive.
  size_t line = 0;
  std::vector<Claim> claims{};
};

// An error ends the visits, and is passed on.
using StartVisitor = absl::FunctionRef<absl::Status(const ListedStart&)>;

// A number as it stands in a cell. Refuses what a spreadsheet has rounded, such as 2.80191E+19.
absl::StatusOr<mpz_class> ParseCell(std::string_view text);

// The same, if it is positive.
absl::StatusOr<mpz_class> ParseListedStart(std::string_view text);

}  // namespace hailstone
