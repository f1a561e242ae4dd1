#include "common/humanize.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"

namespace hailstone {

std::string HumanCount(double count) {
  if (std::abs(count) >= 100 && std::abs(count) < 1e5) return absl::StrFormat("%.0f", count);
  return absl::StrReplaceAll(absl::StrFormat("%.3g", count), {{"e+0", "e"}, {"e+", "e"}});
}

std::string HumanSeconds(double seconds) {
  constexpr double kYear = 365.25 * 86400;
  if (seconds == 0) return "0 s";
  if (seconds < 1) return HumanCount(seconds * 1000) + " ms";
  if (seconds < 60) return HumanCount(seconds) + " s";
  if (!(seconds < kYear)) return HumanCount(seconds / kYear) + " years";
  const auto whole = static_cast<int64_t>(seconds);
  if (whole < 3600) return absl::StrFormat("%dm %02ds", whole / 60, whole % 60);
  if (whole < 86400) return absl::StrFormat("%dh %02dm", whole / 3600, whole / 60 % 60);
  return absl::StrFormat("%dd %dh", whole / 86400, whole / 3600 % 24);
}

std::string IsoTime(int64_t seconds) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(seconds),
                          absl::UTCTimeZone());
}

}  // namespace hailstone
