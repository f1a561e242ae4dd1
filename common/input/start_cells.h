// What each form of file is reduced to: its starts and their claims, still as text.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "common/input/claims.h"
#include "common/status.h"

namespace hailstone {

struct ClaimCell {
  ClaimKind kind;
  std::string_view text;
};

// A file may have thousands of names, and a few warnings make the point.
inline constexpr size_t kMostUncomparedNames = 8;

struct StartCell {
  size_t line = 0;
  std::string_view text;
  std::vector<ClaimCell> claims{};
  // The names of a few other figures, which may be claims of an unknown kind.
  std::vector<std::string> uncompared{};
};

using CellVisitor = absl::FunctionRef<absl::Status(const StartCell&)>;

// Reads the file's text anew at each call, and fails at a line that does not fit its form.
using CellReader = std::function<absl::Status(CellVisitor)>;

struct Doubts {
  void Add(size_t line, const std::string& doubt) {
    warnings.push_back(absl::StrCat("line ", line, ": ", doubt));
  }

  std::vector<std::string> warnings;
  bool may_hide_claims = false;
};

}  // namespace hailstone
