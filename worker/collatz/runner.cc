#include "worker/collatz/runner.h"

#include <future>
#include <map>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/collatz/codec.h"
#include "worker/collatz/searcher.h"
#include "worker/collatz/self_test.h"
#include "worker/collatz/walker.h"

namespace hailstone {
namespace collatz {
namespace {

absl::Status CheckTasksWithin(const v1::Lease& lease, uint64_t task_count) {
  if (lease.first_task() < lease.end_task() && lease.end_task() <= task_count)
    return absl::OkStatus();
  return absl::InvalidArgumentError("the lease's tasks are not within its block");
}

class CollatzRunner : public Runner {
 public:
  CollatzRunner(opencl::Device& device, const CollatzRunnerOptions& options)
      : device_(device),
        tuning_(options.tuning ? *options.tuning : SavedTuning(device.info())),
        tests_walk_(options.tests_walk) {
    for (const Engine engine : options.self_tested) {
      self_tested_.try_emplace({engine, false}, engine, false);
      if (options.tests_slices && engine != Engine::kExhaustive)
        self_tested_.try_emplace({engine, true}, engine, true);
    }
  }

  absl::Status SelfTest() override {
    std::vector<std::future<void>> builds;
    builds.reserve(self_tested_.size());
    for (const auto& [tested, test] : self_tested_) {
      builds.push_back(std::async(std::launch::async, &CollatzRunner::BuildAhead, this,
                                  tested.first, Plan().k2));
    }
    builds.clear();  // Waits for them.
    return opencl::Catching([this] {
      for (const auto& [tested, test] : self_tested_) test.Run(searcher());
      if (tests_walk_) walker().SelfTest();
    });
  }

  void Prepare(const v1::Lease& lease) override {
    if (lease.has_walk()) {
      opencl::Catching([&] { device_.Build(WalkProgram(tuning_)); }).IgnoreError();
    } else if (const absl::StatusOr<Plan> plan = FromProto(lease.collatz().plan()); plan.ok()) {
      BuildAhead(plan->engine, plan->k2);
    }
  }

  absl::Status Run(const v1::Lease& lease, RunControl& control) override {
    if (lease.has_walk()) return RunWalk(lease, control);
    ASSIGN_OR_RETURN(const Plan plan, FromProto(lease.collatz().plan()));
    RETURN_IF_ERROR(CheckTasksWithin(lease, plan.geometry.TaskCount()));
    RETURN_IF_ERROR(SelfTestIfNew(plan.engine, plan.geometry.IsSliced()));
    return opencl::Catching([&] {
      // Leases of one block mostly follow each other, and its rules take milliseconds to make.
      if (!order_ || order_->plan != plan) order_.emplace(plan, 0);
      order_->SetWitnessSteps(lease.collatz().witness_steps());
      if (plan.lists_witnesses) order_->halvings = lease.halvings();
      searcher().Run(*order_, lease.first_task(), lease.end_task(), control);
    });
  }

 private:
  // Made at first use, since making it can fail.
  Searcher& searcher() {
    if (!searcher_) searcher_.emplace(device_, tuning_);
    return *searcher_;
  }

  Walker& walker() {
    if (!walker_) walker_.emplace(device_, tuning_);
    return *walker_;
  }

  absl::Status RunWalk(const v1::Lease& lease, RunControl& control) {
    if (!walk_ || walk_key_ != lease.block_key()) {
      ASSIGN_OR_RETURN(WalkPlan plan, FromProto(lease.walk()));
      walk_ = WalkBlock::Of(std::move(plan));
      walk_key_ = lease.block_key();
    }
    RETURN_IF_ERROR(CheckTasksWithin(lease, walk_ ? walk_->TaskCount() : 0));
    return opencl::Catching([&] {
      if (!tests_walk_) walker().SelfTest();
      tests_walk_ = true;
      walker().Run(*walk_, {lease.first_task(), lease.end_task(), lease.halvings()}, control);
    });
  }

  absl::Status SelfTestIfNew(Engine engine, bool sliced) {
    if (self_tested_.contains({engine, sliced})) return absl::OkStatus();
    EngineTest test(engine, sliced);
    absl::Status tested = opencl::Catching([&] { test.Run(searcher()); });
    if (tested.ok()) self_tested_.try_emplace({engine, sliced}, std::move(test));
    if (!absl::IsDataLoss(tested)) return tested;
    return absl::DataLossError(absl::StrCat("it failed its self-test: ", tested.message()));
  }

  // A failure shows again when the program is needed.
  void BuildAhead(Engine engine, uint32_t k2) {
    opencl::Catching([&] {
      device_.Build(engine == Engine::kExhaustive ? ExhaustiveProgram(tuning_, k2)
                                                  : JoinProgram(engine, tuning_, device_.info()));
    }).IgnoreError();
  }

  opencl::Device& device_;
  const Tuning tuning_;
  std::map<std::pair<Engine, bool>, EngineTest> self_tested_;  // With whether in slices.
  std::optional<Order> order_;
  std::optional<Searcher> searcher_;
  bool tests_walk_;
  std::string walk_key_;
  std::optional<WalkBlock> walk_;
  std::optional<Walker> walker_;
};

}  // namespace
}  // namespace collatz

std::unique_ptr<Runner> MakeCollatzRunner(opencl::Device& device,
                                          const CollatzRunnerOptions& options) {
  return std::make_unique<collatz::CollatzRunner>(device, options);
}

}  // namespace hailstone
