#include "server/keys/server_identity.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "os/files.h"
#include "server/keys/certificates.h"

namespace hailstone {
namespace {

absl::Status UnusableTlsFile(const std::filesystem::path& path, const absl::Status& cause) {
  return absl::InvalidArgumentError(
      absl::StrCat("cannot serve with ", path.string(), ": ", cause.message()));
}

absl::StatusOr<std::string> ReadTlsFile(const std::filesystem::path& path) {
  absl::StatusOr<std::string> contents = os::ReadFile(path);
  if (!contents.ok()) return absl::InvalidArgumentError(contents.status().message());
  return contents;
}

}  // namespace

absl::StatusOr<ServerIdentity> ServerIdentity::Prepare(const DataFolder& folder, TlsOptions options,
                                                       const Address& advertised) {
  ServerIdentity identity(folder, std::move(options));
  RETURN_IF_ERROR(identity.certificate_path().empty() ? identity.UseOwnAuthority(advertised)
                                                      : identity.UseOperatorsFiles(advertised));
  return identity;
}

std::chrono::seconds ServerIdentity::ReloadInterval() const {
  return std::clamp(options_.lifetime / 10, std::chrono::seconds(1), std::chrono::seconds(60));
}

void ServerIdentity::RenewIfDue() {
  if (!renew_at_ || std::chrono::system_clock::now() < *renew_at_) return;
  if (const absl::Status issued = Issue(); issued.ok()) {
    spdlog::info("renewed the server's certificate");
  } else {
    spdlog::error("cannot renew the server's certificate: {}", std::string(issued.message()));
  }
}

absl::Status ServerIdentity::UseOperatorsFiles(const Address& advertised) {
  ASSIGN_OR_RETURN(const std::string certificate, ReadTlsFile(options_.certificate));
  ASSIGN_OR_RETURN(const std::string key, ReadTlsFile(options_.key));
  const absl::Status usable = CheckServerCertificate(certificate, key, advertised.host);
  if (!usable.ok()) return UnusableTlsFile(options_.certificate, usable);
  endpoint_ = {advertised, advertised.host, ""};
  if (options_.authority.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string authority, ReadTlsFile(options_.authority));
  const absl::StatusOr<std::string> der = RootOfChain(certificate, authority);
  if (!der.ok()) return UnusableTlsFile(options_.authority, der.status());
  endpoint_.authority = *der;
  return absl::OkStatus();
}

absl::Status ServerIdentity::UseOwnAuthority(const Address& advertised) {
  ASSIGN_OR_RETURN(endpoint_, keys_.OwnEndpoint(advertised));
  options_.certificate = options_.key = keys_.ServerIdentityPath();
  const absl::Status issued = Issue();
  // On a full disk the last certificate will do.
  return issued.ok() || keys_.HasValidServerCertificate() ? absl::OkStatus() : issued;
}

absl::Status ServerIdentity::Issue() {
  absl::Status issued = keys_.IssueServerCertificate(endpoint_.address.host, options_.lifetime);
  renew_at_ =
      std::chrono::system_clock::now() + (issued.ok() ? options_.lifetime / 3 : ReloadInterval());
  return issued;
}

}  // namespace hailstone
