#include "worker/collatz/collector.h"

#include "worker/leasing/progress.h"

namespace hailstone::collatz {

bool Collector::KeepGoing() {
  const auto now = std::chrono::steady_clock::now();
  if (!start_) start_ = now;
  return !seconds_ || total_.first_task() == total_.end_task() ||
         std::chrono::duration<double>(now - *start_).count() < *seconds_;
}

void Collector::Publish(v1::Progress progress) {
  if (!total_.has_collatz()) total_.set_first_task(progress.first_task());
  AppendProgress(total_, std::move(progress));
}

}  // namespace hailstone::collatz
