#include "server/keys/keys.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "os/files.h"
#include "rpc/transport.h"
#include "server/keys/certificates.h"

namespace hailstone {
namespace {

// The authority signs for one server only, so a fixed name is as safe as the host's, and it lets
// the coordinator sit behind any address.
constexpr char kOwnServerName[] = "hailstone";

constexpr char kAuthorityFile[] = "authority.pem";
constexpr char kPublicAuthorityFile[] = "authority.crt";
constexpr char kEndpointFile[] = "endpoint";
constexpr std::array kBackedUpKeyFiles = {kAuthorityFile, kPublicAuthorityFile, kEndpointFile};

absl::Status DamagedKeyFile(const std::filesystem::path& path) {
  return absl::InternalError(absl::StrCat(path.string(), " is damaged; restore it from a backup"));
}

}  // namespace

absl::StatusOr<std::string> KeyFolder::Authority() const {
  const std::filesystem::path file = path_ / kAuthorityFile;
  if (!os::Exists(file)) {
    RETURN_IF_ERROR(os::MakePrivateFolder(path_.parent_path()));
    RETURN_IF_ERROR(os::MakePrivateFolder(path_));
    ASSIGN_OR_RETURN(const os::FileLock lock,
                     os::FileLock::Acquire(path_ / "lock", std::chrono::seconds(30)));
    if (!os::Exists(file)) {
      ASSIGN_OR_RETURN(const std::string identity, MakeAuthorityIdentity());
      ASSIGN_OR_RETURN(const std::string der, CertificateDer(identity));
      RETURN_IF_ERROR(os::WriteFileAtomically(path_ / kPublicAuthorityFile, CertificatePem(der)));
      RETURN_IF_ERROR(os::WriteFileAtomically(file, identity));
    }
  }
  return os::ReadFile(file);
}

absl::StatusOr<Endpoint> KeyFolder::OwnEndpoint(Address address) const {
  ASSIGN_OR_RETURN(const std::string authority, Authority());
  const absl::StatusOr<std::string> der = CertificateDer(authority);
  if (!der.ok()) return DamagedKeyFile(path_ / kAuthorityFile);
  return Endpoint{std::move(address), kOwnServerName, *der};
}

absl::Status KeyFolder::IssueServerCertificate(const std::string& host,
                                               std::chrono::seconds lifetime) const {
  ASSIGN_OR_RETURN(const std::string authority, Authority());
  const absl::StatusOr<std::string> identity =
      IssueServerIdentity(authority, {kOwnServerName, host, "localhost"}, lifetime);
  if (absl::IsInvalidArgument(identity.status())) return DamagedKeyFile(path_ / kAuthorityFile);
  RETURN_IF_ERROR(identity.status());
  return os::WriteFileAtomically(ServerIdentityPath(), *identity);
}

bool KeyFolder::HasValidServerCertificate() const {
  const absl::StatusOr<std::string> identity = os::ReadFile(ServerIdentityPath());
  return identity.ok() && CheckServerCertificate(*identity, *identity, kOwnServerName).ok();
}

absl::Status KeyFolder::RecordEndpoint(const Endpoint& endpoint) const {
  const std::string line = FormatJoinString({endpoint, ""}) + "\n";
  // Not writing what is already there lets a coordinator start again on a full disk.
  if (os::ReadFile(path_ / kEndpointFile).value_or("") == line) return absl::OkStatus();
  RETURN_IF_ERROR(os::MakePrivateFolder(path_));
  return os::WriteFileAtomically(path_ / kEndpointFile, line);
}

absl::StatusOr<Endpoint> KeyFolder::LastEndpoint() const {
  const std::filesystem::path file = path_ / kEndpointFile;
  if (!os::Exists(file)) return OwnEndpoint(*ParseAddress(kDefaultListenAddress));
  ASSIGN_OR_RETURN(const std::string line, os::ReadFile(file));
  const absl::StatusOr<Invitation> recorded = ParseJoinString(line);
  if (!recorded.ok()) return DamagedKeyFile(file);
  return recorded->endpoint;
}

absl::StatusOr<std::map<std::string, std::string>> KeyFolder::Export() const {
  std::map<std::string, std::string> files;
  for (const char* name : kBackedUpKeyFiles) {
    if (!os::Exists(path_ / name)) continue;
    ASSIGN_OR_RETURN(files[name], os::ReadFile(path_ / name));
  }
  return files;
}

absl::Status KeyFolder::Import(const std::map<std::string, std::string>& files) const {
  RETURN_IF_ERROR(os::MakePrivateFolder(path_));
  os::Remove(ServerIdentityPath());
  for (const char* name : kBackedUpKeyFiles) {
    if (files.contains(name)) {
      RETURN_IF_ERROR(os::WriteFileAtomically(path_ / name, files.at(name)));
    }
  }
  return absl::OkStatus();
}

}  // namespace hailstone
