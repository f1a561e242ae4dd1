// Takes a runner's pieces, and fails the test on any that breaks the runner's contract.
#pragma once

#include <cstdint>
#include <limits>

#include "tests/collatz/oracle.h"
#include "worker/runner.h"

namespace hailstone::collatz {

class Recorder : public RunControl {
 public:
  explicit Recorder(const Plan& plan) : plan_(plan) {}

  bool KeepGoing() override { return asked++ < stop_after; }
  bool Rests() const override { return rests; }
  void Publish(v1::Progress progress) override;

  int64_t stop_after = std::numeric_limits<int64_t>::max();
  bool rests = false;

  int64_t asked = 0;
  uint64_t next_task = 0;
  int pieces_ahead = 0;
  double test_seconds = 0;
  Answer answer;

 private:
  const Plan plan_;
};

v1::Lease LeaseOf(const Plan& plan, uint32_t witness_steps, uint64_t first_task, uint64_t end_task);

// Runs the whole block as one lease.
Answer RunBlock(Runner& runner, const Plan& plan, uint32_t witness_steps);

void ExpectSameAnswer(const Answer& found, const Answer& expected);

// With the default tuning. One for the whole test program.
Runner& TestRunner();

}  // namespace hailstone::collatz
