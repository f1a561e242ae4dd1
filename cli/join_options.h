#pragma once

#include <optional>
#include <vector>

#include "cli/command.h"
#include "rpc/join_string.h"

namespace hailstone::cli {

// --join (or HAILSTONE_JOIN) and --join-file.
std::vector<Option> JoinOptions();

// The join string that was given, if any.
absl::StatusOr<std::optional<Invitation>> ReadInvitation(const Arguments& arguments);

}  // namespace hailstone::cli
