#include "worker/collatz/runner.h"

#include <future>

#include "common/collatz/codec.h"
#include "worker/collatz/searcher.h"
#include "worker/collatz/self_test.h"

namespace hailstone {
namespace collatz {
namespace {

class CollatzRunner : public Runner {
 public:
  CollatzRunner(opencl::Device& device, const Tuning& tuning) : device_(device), tuning_(tuning) {}

  absl::Status SelfTest() override {
    // The test starts with the other engine, so the two programs build side by side.
    const auto building =
        std::async(std::launch::async, [this] { BuildAhead(Engine::kExhaustive, Plan().k2); });
    return opencl::Catching([this] { RunSelfTest(searcher()); });
  }

  void Prepare(const v1::Lease& lease) override {
    if (const absl::StatusOr<Plan> plan = FromProto(lease.collatz().plan()); plan.ok()) {
      BuildAhead(plan->engine, plan->k2);
    }
  }

  absl::Status Run(const v1::Lease& lease, RunControl& control) override {
    ASSIGN_OR_RETURN(const Plan plan, FromProto(lease.collatz().plan()));
    if (lease.first_task() >= lease.end_task() || lease.end_task() > plan.geometry.TaskCount()) {
      return absl::InvalidArgumentError("the lease's tasks are not within its block");
    }
    return opencl::Catching([&] {
      if (plan.engine == Engine::kCensus && !census_passed_) {
        RunCensusSelfTest(searcher());
        census_passed_ = true;
      }
      // Leases of one block mostly follow each other, and its rules take milliseconds to make.
      if (!order_ || order_->plan != plan) order_.emplace(plan, 0);
      order_->SetWitnessSteps(lease.collatz().witness_steps());
      searcher().Run(*order_, lease.first_task(), lease.end_task(), control);
    });
  }

 private:
  // Made at first use, since making it can fail.
  Searcher& searcher() {
    if (!searcher_) searcher_.emplace(device_, tuning_);
    return *searcher_;
  }

  // A failure shows again when the program is needed.
  void BuildAhead(Engine engine, uint32_t k2) {
    opencl::Catching([&] {
      device_.Build(engine == Engine::kExhaustive
                        ? ExhaustiveProgram(tuning_, k2)
                        : BoundedProgram(engine, tuning_, device_.info()));
    }).IgnoreError();
  }

  opencl::Device& device_;
  const Tuning tuning_;
  std::optional<Order> order_;
  std::optional<Searcher> searcher_;
  bool census_passed_ = false;
};

}  // namespace
}  // namespace collatz

std::unique_ptr<Runner> MakeCollatzRunner(opencl::Device& device,
                                          const CollatzRunnerOptions& options) {
  return std::make_unique<collatz::CollatzRunner>(
      device, options.tuning ? *options.tuning : collatz::SavedTuning(device.info()));
}

}  // namespace hailstone
