// The coordinator's settings. docs/trust.md and docs/architecture.md give the reasons.
#pragma once

#include <cstdint>

#include "common/census/curve_choice.h"
#include "common/census/walk_sizes.h"
#include "common/collatz/layout.h"
#include "common/collatz/sample.h"

namespace hailstone {

struct Policy {
  // A lease not reported on or renewed for this long lapses.
  int64_t lease_timeout_ms = 300'000;
  int64_t lease_target_ms = 60'000;
  // What leases grow to in a long search. See lease_length.h.
  int64_t longest_lease_ms = 14'400'000;
  // A device's first lease, before its rate is known: a second or two on a CPU.
  double first_lease_numbers = 1.6e10;
  // Unless 0, every block has 2^task_bits tasks, which lets a simulation work on a small scale.
  uint32_t task_bits = 0;
  double least_sliced_numbers = collatz::kLeastSlicedNumbers;
  // A search for delay records from 1 to at least this is a census, unless it names its engine.
  double least_census = 1e10;
  // A search that ends below this does not start again from 1, unless it has no end.
  double least_new_stage = 1e12;
  collatz::CurveOptions curve = {};
  // The coordinator's cores walk a shorter piece sooner than a device could build its kernel.
  double least_leased_forks = 1e8;
  double first_lease_forks = 5e8;
  double least_walk_grain = collatz::kLeastWalkGrain;

  // Where audits are sampled, a device's share starts at 1, and falls once it has this many
  // confirmed leases.
  int64_t probation_leases = 5;
  // An owner with this many convictions is quarantined as a whole.
  int64_t faults_per_owner = 3;
  // Of the leases that strangers confirm, a trusted device computes up to this share a third time.
  double recheck_share = 0.1;

  double witnesses_per_lease = collatz::kWitnessesPerLease;
  collatz::WitnessLimits witness_limits = {};

  int64_t max_workers_per_owner = 1024;
  double requests_per_second_per_owner = 1000;

  // Of owners who enrolled themselves and are not approved.
  int64_t max_unapproved_owners = 10'000;
  int64_t max_workers_per_unapproved_owner = 32;
  // In each lease length, for each approved worker.
  double unapproved_leases_per_auditor = 16;
  // They get no work of a campaign that has so many audits waiting.
  int64_t max_audit_backlog = 10'000;
};

}  // namespace hailstone
