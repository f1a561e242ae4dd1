#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>

#include "server/keys/keys.h"

namespace hailstone {

struct TlsOptions {
  // The operator's own PEM files. If there are none, the coordinator's authority issues them.
  std::filesystem::path certificate;
  std::filesystem::path key;
  std::filesystem::path authority;  // Needed if workers' systems do not trust the certificate.

  std::chrono::seconds lifetime = std::chrono::days(365);  // Of an issued certificate.
};

// The files that the server proves itself with. It reads them again as they change.
class ServerIdentity {
 public:
  static absl::StatusOr<ServerIdentity> Prepare(const DataFolder& folder, TlsOptions options,
                                                const Address& advertised);

  const Endpoint& endpoint() const { return endpoint_; }
  const std::filesystem::path& certificate_path() const { return options_.certificate; }
  const std::filesystem::path& key_path() const { return options_.key; }
  std::chrono::seconds ReloadInterval() const;

  // Replaces an issued certificate once a third of its life has passed.
  void RenewIfDue();

 private:
  ServerIdentity(const DataFolder& folder, TlsOptions options)
      : keys_(folder), options_(std::move(options)) {}

  absl::Status UseOperatorsFiles(const Address& advertised);
  absl::Status UseOwnAuthority(const Address& advertised);
  absl::Status Issue();

  KeyFolder keys_;
  TlsOptions options_;
  Endpoint endpoint_;
  // By the calendar, as the certificate's end is.
  std::optional<std::chrono::system_clock::time_point> renew_at_;
};

}  // namespace hailstone
