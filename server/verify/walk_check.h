// Repeats the whole backward walk of each census, from its roots, and holds its answer to that.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "common/census/walk_plan.h"

namespace hailstone {

// Walks from the plan's branches to the end, and gives each start that it seeks and finds.
using WholeWalk = std::function<absl::Status(int64_t campaign, const collatz::WalkPlan&,
                                             const std::function<void(Uint128)>& found)>;

// Gives a sentence for each problem. The ledger must have passed CheckLedger. It is not held open
// meanwhile.
absl::StatusOr<std::vector<std::string>> RepeatWalks(const std::filesystem::path& path,
                                                     const WholeWalk& walk);

}  // namespace hailstone
