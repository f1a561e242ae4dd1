// The options that `search` and `submit collatz` share.
#pragma once

#include <vector>

#include "cli/command.h"
#include "hailstone/v1/operator.pb.h"

namespace hailstone::cli {

// --from, --to, --steps, --engine, --min-delay, --published, and --block with its options.
std::vector<Option> CollatzOptions();

// Gives a request that ValidateSubmission has passed, and touches no ledger. Without --to or
// --block the job is open-ended, which a command that must end has to refuse.
absl::StatusOr<v1::SubmitRequest> ParseCollatzRequest(const Arguments& arguments);

}  // namespace hailstone::cli
