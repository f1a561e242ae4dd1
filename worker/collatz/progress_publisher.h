// Gathers what the device finds, checks it by plain arithmetic and publishes it in pieces.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/collatz/score.h"
#include "worker/collatz/device_types.h"
#include "worker/collatz/order.h"
#include "worker/runner.h"

namespace hailstone::collatz {

// Throws opencl::WrongResult if the device's word proves wrong.
class ProgressPublisher {
 public:
  ProgressPublisher(const Order& order, uint64_t first_task, RunControl& control)
      : order_(order), control_(control), next_task_(first_task) {}

  // Takes a batch's answers. If the findings grow too many, it sends some ahead.
  void Add(const BatchSummary& summary, std::span<const Finding> findings);

  // Publishes the tasks up to `end_task`. All that was added must belong to them.
  void Publish(uint64_t end_task, const v1::StageTimings& timings);

  uint64_t next_task() const { return next_task_; }

 private:
  struct Hit {
    Uint128 n;
    Delays delays;
    mpz_class score;  // In a record search.
  };

  void FinishOnHost(Uint128 n);
  void AddHit(Uint128 n, const Delays& delays);
  void DropDominatedHits();
  size_t size() const { return hits_.size() + witnesses_.size() + unresolved_.size(); }
  // A piece with an empty range, and as many of the findings as it can hold.
  v1::Progress TakePiece();

  const Order& order_;
  RunControl& control_;
  uint64_t next_task_;
  uint64_t count_ = 0;
  uint64_t checksum_ = 0;
  std::vector<Hit> hits_;
  std::vector<Uint128> witnesses_;
  std::vector<Uint128> unresolved_;
};

}  // namespace hailstone::collatz
