#include "server/core/context.h"

#include "absl/strings/str_format.h"

namespace hailstone {

void Context::Tell(EventRow event) {
  event.at = clock.wall_seconds();
  ledger.events.Add(event);
}

std::string Context::RandomHex(int words) const {
  std::string hex;
  for (int word = 0; word < words; ++word) absl::StrAppendFormat(&hex, "%016x", random());
  return hex;
}

double Context::RandomShare() const { return static_cast<double>(random() >> 11) * 0x1p-53; }

}  // namespace hailstone
