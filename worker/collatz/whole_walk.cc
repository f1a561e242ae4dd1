#include "worker/collatz/whole_walk.h"

#include "common/census/walk_sizes.h"
#include "common/collatz/delay.h"
#include "worker/collatz/collector.h"

namespace hailstone::collatz {
namespace {

class WalkCollector final : public Collector {
 public:
  explicit WalkCollector(const std::function<bool()>& goes_on) : goes_on_(goes_on) {}

  bool KeepGoing() override { return goes_on_(); }

 private:
  const std::function<bool()>& goes_on_;
};

}  // namespace

bool WalkWhole(Walker& walker, WalkPlan plan, const std::function<bool()>& goes_on,
               const std::function<void(Uint128)>& found) {
  const WalkSizes sizes{Band(plan.census)};
  while (!plan.branches.empty()) {
    WalkCut cut =
        CutWalk(plan, sizes, kLeastWalkGrain, [&](const Stair& runner) { found(runner.n); });
    if (!cut.block) {
      throw opencl::Error(absl::StatusCode::kFailedPrecondition,
                          "the walk's values are too large for a device");
    }
    WalkCollector collector(goes_on);
    walker.Run(*cut.block, {0, cut.block->TaskCount()}, collector);
    const v1::CollatzFindings& findings = collector.total().collatz();
    for (const std::string& runner : findings.long_runners()) found(FromDecimal(runner).value());
    if (collector.total().end_task() < cut.block->TaskCount()) return false;
    plan.branches = std::move(cut.rest);
    for (const std::string& offshoot : findings.offshoots()) {
      const Uint128 n = FromDecimal(offshoot).value();
      plan.branches.push_back({n, DelaysOf(n, kDefaultStepBudget).value().In(plan.census.steps)});
    }
  }
  return true;
}

}  // namespace hailstone::collatz
