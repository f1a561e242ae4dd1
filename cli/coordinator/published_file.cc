#include "cli/coordinator/published_file.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "cli/input_file.h"
#include "common/collatz/delay.h"
#include "common/collatz/published.h"

namespace hailstone::cli {

absl::StatusOr<collatz::Staircase> ReadPublishedFile(const PublishedOptions& options,
                                                     collatz::Steps steps) {
  ASSIGN_OR_RETURN(const NumberFile file, ReadNumberFile(options.file));
  std::vector<ListedStart> starts;
  RETURN_IF_ERROR(file.ForEachStart([&](const ListedStart& start) {
    starts.push_back(start);
    return absl::OkStatus();
  }));
  std::ranges::stable_sort(starts, {}, &ListedStart::n);
  // Some tables start at 2.
  collatz::Staircase staircase{.stairs = {{.n = 1, .delay = 0}}};
  for (const ListedStart& start : starts) {
    const auto refuse = [&](const std::string& why) {
      return options.file.Refuse(absl::StrCat(*options.file, ": line ", start.line, ": ", why));
    };
    const Uint128 n = FromDecimal(start.n.get_str()).value_or(kStartLimit);
    if (n >= kStartLimit) return refuse("starts must be below 2^96");
    const collatz::Stair last = staircase.stairs.back();
    if (n == last.n) continue;
    const std::optional<collatz::Delays> delays = collatz::DelaysOf(n, collatz::kDefaultStepBudget);
    if (!delays || delays->In(steps) <= last.delay) {
      return refuse(absl::StrCat(ToDecimal(n), " is no record: its delay does not exceed that of ",
                                 ToDecimal(last.n)));
    }
    staircase.stairs.push_back({.n = n, .delay = delays->In(steps)});
  }
  staircase.frontier = staircase.stairs.back().n + 1;
  if (options.frontier.given()) {
    staircase.frontier = *options.frontier;
    staircase = collatz::Below(staircase, staircase.frontier);
  }
  return staircase;
}

}  // namespace hailstone::cli
