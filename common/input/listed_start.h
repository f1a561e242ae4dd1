#pragma once

#include <gmpxx.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "common/status.h"

namespace hailstone {

struct ListedStart {
  mpz_class n;  // Positive.
  size_t line = 0;
  std::optional<uint64_t> logged_steps{};  // What a log claims for it.
};

// An error ends the visits, and is passed on.
using StartVisitor = absl::FunctionRef<absl::Status(const ListedStart&)>;

// One start as it stands in a cell. Refuses what a spreadsheet has rounded, such as 2.80191E+19.
absl::StatusOr<mpz_class> ParseListedStart(std::string_view text);

}  // namespace hailstone
