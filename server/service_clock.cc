#include "server/service_clock.h"

#include <algorithm>

namespace hailstone {
namespace {

// Ticks come every second, so a longer step is a jump or a suspension.
constexpr int64_t kLongestStepMs = 2'000;
// Workers call at least every five seconds.
constexpr int64_t kLiveWindowMs = 20'000;

}  // namespace

void ServiceClock::Advance(int64_t wall_ms) {
  service_ms_ += std::clamp<int64_t>(wall_ms - wall_ms_, 0, kLongestStepMs);
  wall_ms_ = wall_ms;
  stale_ms_ = 0;
}

void ServiceClock::Load(Database& database, int64_t wall_ms) {
  Cursor row = database.Query("SELECT service_ms, wall_ms FROM clock");
  service_ms_ = row.Expect().Int();
  stale_ms_ = std::max<int64_t>(0, wall_ms - row.Int());
  wall_ms_ = wall_ms;
}

void ServiceClock::Store(Database& database) const {
  database.Run("UPDATE clock SET service_ms = ?, wall_ms = ?", {service_ms_, wall_ms_});
}

int64_t ServiceClock::live_since_ms() const { return service_ms_ + stale_ms_ - kLiveWindowMs; }

}  // namespace hailstone
