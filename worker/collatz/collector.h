// For those who run tasks themselves and want the answers in one piece.
#pragma once

#include <chrono>
#include <optional>

#include "worker/runner.h"

namespace hailstone::collatz {

class Collector : public RunControl {
 public:
  Collector() = default;
  // Stops the run once it has worked for `seconds`, builds and tables aside, and finished a task.
  explicit Collector(double seconds) : seconds_(seconds) {}

  bool KeepGoing() override;
  void Publish(v1::Progress progress) override;

  // The sum of all the pieces.
  const v1::Progress& total() const { return total_; }

 private:
  std::optional<double> seconds_;
  std::optional<std::chrono::steady_clock::time_point> start_;
  v1::Progress total_;
};

}  // namespace hailstone::collatz
