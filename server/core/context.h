#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "server/core/chore.h"
#include "server/core/leaky_bucket.h"
#include "server/core/policy.h"
#include "server/core/result_cache.h"
#include "server/core/service_clock.h"
#include "server/ledger/ledger.h"

namespace hailstone {

class Planner;

struct StallTimer {
  std::optional<int64_t> progress_at = {};
  int64_t since_ms = 0;
  bool told = false;
};

// Confirmed tasks that a trusted device is to compute a third time.
struct Recheck {
  LeaseId lease;
  TaskRange tasks;
};

// The one question that a coordinator is open for.
struct Focus {
  CampaignId campaign;
  Uint128 end = 0;
};

// What one thread of the coordinator works with. The parts are plain functions over it, since their
// state is in the ledger.
struct Context {
  Ledger& ledger;
  Policy policy;
  std::function<uint64_t()> random;
  ResultCache& arithmetic;
  std::map<v1::Job::KindCase, const Planner*> planners;
  ServiceClock clock = {};

  // A restart forgets the rest, at no risk.
  int64_t live_approved_workers = 0;                         // As of the last tick.
  double live_approved_rate = 0;                             // Theirs together.
  std::map<CampaignId, StallTimer> stall_timers = {};        // See server/status/stalls.cc.
  std::map<OwnerId, LeakyBucket> quotas = {};                // See server/fleet/quotas.h.
  int64_t next_complaint_ms = 0;                             // Of a campaign that cannot be served.
  std::map<WalkPieceId, std::weak_ptr<Chore>> chores = {};   // Those that are under way.
  std::map<CampaignId, std::vector<Auditor>> auditors = {};  // See server/trust/draws.cc.
  std::map<CampaignId, std::deque<Recheck>> rechecks = {};   // See server/trust/rechecks.h.
  std::vector<double> owners_scores = {};                    // See server/fleet/contribution.cc.
  int64_t next_ranking_ms = 0;
  ResultCache large_arithmetic{4};  // A walk's tables take up to 20 MB.
  ResultCache walk_blocks{8};       // Each takes some megabytes.
  ChoreBell chore_bell = {};
  std::optional<Focus> focus = {};

  bool IsBeyondFocus(Uint128 position) const { return focus && position >= focus->end; }
  int64_t now_ms() const { return clock.now().service_ms; }
  // When a lease that is heard of now lapses.
  int64_t NewDeadline() const { return now_ms() + policy.lease_timeout_ms; }
  // When a lease of the least length that starts now becomes overdue.
  int64_t NewDueTime() const {
    // It may spend one of them fetched ahead.
    constexpr int64_t kLengthsUntilOverdue = 3;
    return now_ms() + kLengthsUntilOverdue * policy.lease_target_ms;
  }
  // Adds to the log of events, at the present time.
  void Tell(EventRow event);
  std::string RandomHex(int words) const;
  // From 0 to below 1.
  double RandomShare() const;
};

}  // namespace hailstone
