#include "worker/collatz/collector.h"

namespace hailstone::collatz {

bool Collector::KeepGoing() {
  const auto now = std::chrono::steady_clock::now();
  if (!start_) start_ = now;
  return !seconds_ || total_.first_task() == total_.end_task() ||
         std::chrono::duration<double>(now - *start_).count() < *seconds_;
}

void Collector::Publish(v1::Progress progress) {
  if (!total_.has_collatz()) total_.set_first_task(progress.first_task());
  total_.set_end_task(progress.end_task());
  total_.set_count(total_.count() + progress.count());
  total_.set_checksum(total_.checksum() + progress.checksum());
  total_.mutable_collatz()->MergeFrom(progress.collatz());
  const v1::StageTimings& more = progress.timings();
  v1::StageTimings& sum = *total_.mutable_timings();
  sum.set_build_seconds(sum.build_seconds() + more.build_seconds());
  sum.set_sieve_seconds(sum.sieve_seconds() + more.sieve_seconds());
  sum.set_lookup_seconds(sum.lookup_seconds() + more.lookup_seconds());
  sum.set_test_seconds(sum.test_seconds() + more.test_seconds());
  sum.set_host_seconds(sum.host_seconds() + more.host_seconds());
  sum.set_working_seconds(sum.working_seconds() + more.working_seconds());
}

}  // namespace hailstone::collatz
