#include "cli/legacy_lines.h"

#include "absl/strings/str_cat.h"
#include "common/uint128.h"

namespace hailstone::cli {
namespace {

std::string InTwoWords(const std::string& digits) {
  const Uint128 n = FromDecimal(digits).value_or(0);
  return absl::StrCat("(", static_cast<uint64_t>(n >> 64), " << 64) | ", static_cast<uint64_t>(n));
}

}  // namespace

std::string LegacyHitLine(const std::string& n, uint32_t shortcut_delay) {
  return absl::StrCat(" steps = ", shortcut_delay, " found: ", InTwoWords(n), "\n");
}

std::string LegacyUnresolvedLine(const std::string& n) {
  return "  Steps limit reached! " + InTwoWords(n) + "\n";
}

}  // namespace hailstone::cli
