// `--dry-run`, for `search` and `submit collatz`.
#pragma once

#include "cli/options/command.h"
#include "hailstone/v1/operator.pb.h"
#include "rpc/api.h"

namespace hailstone::cli {

inline Flag DryRunFlag(OptionSet* options) {
  return {options, "--dry-run", "Change nothing, and show the plan and its time"};
}

// Asks the coordinator what it would do. `api` is kNotFound where there is no ledger yet.
absl::StatusOr<v1::Campaign> AskDryRun(absl::StatusOr<std::unique_ptr<OperatorApi>> api,
                                       v1::SubmitRequest request);

// How many yardsticks the chosen devices come to. It times each for half a second.
absl::StatusOr<double> MeasureSpeed(const std::string& device_choice);

// `who` has that speed, such as "this machine". If it is 0, the times are the yardstick's.
absl::Status PrintDryRun(const std::string& format, const v1::Campaign& campaign, double speed,
                         const std::string& who);

}  // namespace hailstone::cli
