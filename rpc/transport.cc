#include "rpc/transport.h"

#include <grpc/support/log.h>
#include <spdlog/spdlog.h>

#include <cstdlib>
#include <mutex>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/synchronization/mutex.h"

namespace hailstone {
namespace {

// gRPC's own resolver knows only DNS and /etc/hosts, so it misses mDNS, LDAP and whatever else
// nsswitch.conf names. Only the environment can choose another, and changing that is safe only
// before any thread starts.
[[gnu::constructor]] void ResolveNamesAsTheSystemDoes() {
  setenv("GRPC_DNS_RESOLVER", "native", /*replace=*/0);
}

}  // namespace

void SetUpGrpc() {
  static std::once_flag once;
  std::call_once(once, [] {
    // Debian's Abseil keeps this debugging aid on, at a cost in every lock that gRPC takes.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    // What matters in gRPC's own log also comes back as a status.

    gpr_set_log_function([](gpr_log_func_args* line) { spdlog::debug("gRPC: {}", line->message); });
  });
}

std::string CertificatePem(const std::string& der) {
  const std::string base64 = absl::Base64Escape(der);
  return absl::StrCat("-----BEGIN CERTIFICATE-----\n",
                      absl::StrJoin(absl::StrSplit(base64, absl::ByLength(64)), "\n"),
                      "\n-----END CERTIFICATE-----\n");
}

}  // namespace hailstone
