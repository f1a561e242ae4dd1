#pragma once

#include <chrono>
#include <string_view>

#include "cli/options/quantity.h"

namespace hailstone::cli {

inline absl::StatusOr<double> ParseBenchSeconds(std::string_view text) {
  absl::StatusOr<double> seconds = ParseReal(text);
  if (const auto duration = ParseDuration(text); !seconds.ok() && duration.ok()) {
    seconds = std::chrono::duration<double>(*duration).count();
  }
  if (!seconds.ok() || (*seconds > 0 && *seconds <= 86'400)) return seconds;
  return absl::InvalidArgumentError("must be above 0 and at most 86400");
}

}  // namespace hailstone::cli
