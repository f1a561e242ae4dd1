// Bounds what an exported search may ask of this program and of this fleet.
#include <algorithm>
#include <set>

#include "absl/strings/str_format.h"
#include "common/census/curve_choice.h"
#include "common/collatz/census_rules.h"
#include "common/questions/questions.h"
#include "server/collatz/submission.h"
#include "server/import/evidence.h"

namespace hailstone::importing {
namespace {

// Half an hour of one core, and over ten times what a census of its size plans for.
constexpr double kForksAlwaysAllowed = 1e11;
constexpr double kForksAllowedPerNumber = 1e-4;

constexpr int64_t kMostAttemptsAtATask = 64;
constexpr size_t kFindingsAlwaysRead = 10'000'000;
constexpr size_t kMostReadingsOfAFinding = 100;

// The walk is repeated here, so it is cut down to the blocks that there are.
void TrimCensus(ExportedSearch& search) {
  collatz::Census& census = *search.census;
  if (const absl::Status valid = ValidateCurve(census.curve, census.reach); !valid.ok()) {
    Reject(search, std::string(valid.message()));
  }
  // The blocks below the floor find no roots, and an extension may move the floor to the usual one.
  if (census.curve.Floor() > Uint128{1} << collatz::CurveOptions().floor_bits) {
    Reject(search, "its curve starts later than this program's do");
  }
  const Uint128 end = search.scope().hi;
  if (census.reach < end || census.ceiling_height < 1 ||
      census.ceiling_height > collatz::kMaxCeilingHeight) {
    Reject(search, "the census's reach or ceiling does not fit its blocks");
  }
  census.reach = std::min(census.reach, std::max(end, 2 * census.curve.Floor()));
  census.curve = census.curve.Through(census.reach);
  const double forks = EstimateForks(census);
  const double most = kForksAlwaysAllowed + kForksAllowedPerNumber * static_cast<double>(end);
  if (forks <= most) return;
  Reject(search, absl::StrFormat("its backward walk would take %.2g forks, past the limit of %.2g",
                                 forks, most));
}

}  // namespace

void TrimToWork(ExportedSearch& search) {
  std::vector<ExportedBlock>& blocks = search.blocks;
  if (search.has_chosen_tasks) return blocks.clear();
  std::ranges::sort(blocks, {}, [](const ExportedBlock& block) { return block.plan().lo; });
  while (!blocks.empty() && blocks.back().done.empty()) blocks.pop_back();
  if (blocks.empty()) {
    if (search.searched_to > search.scope().lo) Reject(search, "it has no coverage");
    return;
  }
  const Uint128 end = blocks.back().plan().hi;
  std::erase_if(search.hits, [&](const HitRow& hit) { return hit.n >= end; });
  search.job.set_to(ToDecimal(end));
  if (const absl::Status valid = collatz::ValidateJob(search.job); !valid.ok()) {
    Reject(search, std::string(valid.message()));
  }
  search.question = OrFail(collatz::ReadQuestion(search.job));
  if (search.census) TrimCensus(search);
}

void CheckCost(const ExportedEvidence& evidence, const ExportedSearch& search) {
  size_t readings = 0;
  size_t allowed = kFindingsAlwaysRead;
  std::set<LeaseId> first_rows;
  for (const ExportedBlock& block : search.blocks) {
    std::set<LeaseId> in_use;
    std::map<int64_t, int64_t> depth_changes;  // By task.
    for (const Span& span : block.done) {
      const LeaseRow& lease = evidence.attempts.at(*span.lease).lease;
      const size_t findings = evidence.FirstRowOf(lease.id).findings();
      readings += findings;
      if (first_rows.insert(lease.origin).second) allowed += kMostReadingsOfAFinding * findings;
      if (!in_use.insert(lease.id).second) continue;
      ++depth_changes[lease.reported.first];
      --depth_changes[lease.reported.end];
    }
    int64_t depth = 0;
    for (const auto& [task, change] : depth_changes) {
      if (depth += change; depth <= kMostAttemptsAtATask) continue;
      Reject(search, absl::StrFormat("more than %d attempts in use overlap in block %d",
                                     kMostAttemptsAtATask, block.id.value));
    }
  }
  if (readings > allowed) Reject(search, "too many of its spans share the same findings");
}

}  // namespace hailstone::importing
