// DATA/keys:
//   authority.pem   the authority's key and certificate, made once
//   authority.crt   that certificate alone, for other clients
//   server.pem      the server's key and certificate, replaced as it ages
//   endpoint        what `serve` last advertised: a join string without a token
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <string>

#include "common/data_folder.h"
#include "common/status.h"
#include "rpc/join_string.h"

namespace hailstone {

inline constexpr char kDefaultListenAddress[] = "127.0.0.1:7427";

// Safe beside other processes that use the same folder.
class KeyFolder {
 public:
  explicit KeyFolder(const DataFolder& folder) : path_(folder.Keys()) {}

  // `address`, trusted through the coordinator's own authority, which is made if there is none.
  absl::StatusOr<Endpoint> OwnEndpoint(Address address) const;

  // Replaces the server's identity with one that is also good for `host`.
  absl::Status IssueServerCertificate(const std::string& host, std::chrono::seconds lifetime) const;
  bool HasValidServerCertificate() const;
  std::filesystem::path ServerIdentityPath() const { return path_ / "server.pem"; }

  absl::Status RecordEndpoint(const Endpoint& endpoint) const;
  // Before the first `serve`, the one that its defaults would give.
  absl::StatusOr<Endpoint> LastEndpoint() const;

  // What a backup must hold for issued join strings to go on working, by file name.
  absl::StatusOr<std::map<std::string, std::string>> Export() const;
  absl::Status Import(const std::map<std::string, std::string>& files) const;

 private:
  absl::StatusOr<std::string> Authority() const;

  std::filesystem::path path_;
};

}  // namespace hailstone
