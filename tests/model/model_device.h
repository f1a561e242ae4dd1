// A device that surveys each block once and then answers any lease on it from memory, honestly or
// not.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "common/census/walk_plan.h"
#include "common/collatz/delay.h"
#include "common/collatz/rule_set.h"
#include "common/task_range.h"
#include "hailstone/v1/worker.pb.h"

namespace hailstone {

enum class Conduct {
  kHonest,
  kSkipsATenth,
  kFindsNothing,
  kDropsOneStart,  // The first that is no hit, which leaves its count plausible.
  kForgesARecord,
  kInventsResults,  // A false witness, or a random checksum.
  kWithholdsHits,   // Counts every start, and gives no hit.
};

// For a lease that is too large to compute: nothing found and, where a count is asked for, the
// expected one.
v1::Progress ExpectedProgress(const v1::Lease& lease);

class ModelDevice {
 public:
  // Lists at least the starts of a block that are alive at the given step.
  using Survey = std::function<std::vector<Uint128>(const collatz::Plan&, uint32_t steps)>;

  // The default survey tries every start on the host.
  ModelDevice();
  explicit ModelDevice(Survey survey) : survey_(std::move(survey)) {}

  v1::Progress Compute(const v1::Lease& lease, TaskRange tasks);
  v1::Progress Compute(const v1::Lease& lease, TaskRange tasks, Conduct conduct,
                       std::mt19937_64& random);

 private:
  struct Start {
    int64_t task = 0;
    Uint128 n = 0;
    uint32_t last_alive_step = 0;
    collatz::Delays delays;
  };
  struct Block {
    collatz::Plan plan;
    std::vector<Start> starts;  // By task.
  };

  v1::Progress Walk(const v1::Lease& lease, TaskRange tasks);
  const Block& Surveyed(const v1::CollatzPlan& message);

  Survey survey_;
  std::map<std::string, Block> blocks_;
  std::string walk_plan_;
  std::optional<collatz::WalkBlock> walk_;
};

}  // namespace hailstone
