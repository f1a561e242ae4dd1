#include "server/keys/key_files.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "rpc/join_string.h"
#include "rpc/transport.h"
#include "server/keys/certificates.h"

namespace hailstone {
namespace {

// Nothing if the file is absent or damaged.
std::optional<Endpoint> RecordedEndpoint(const KeyFiles& files) {
  if (!files.contains(kEndpointFile)) return std::nullopt;
  const absl::StatusOr<Invitation> recorded = ParseJoinString(files.at(kEndpointFile));
  return recorded.ok() ? std::optional(recorded->endpoint) : std::nullopt;
}

absl::Status LostAuthority(const std::string& how) {
  return absl::DataLossError(absl::StrCat(kAuthorityFile, " ", how));
}

}  // namespace

absl::Status CheckAuthority(const KeyFiles& files, bool tokens_were_issued) {
  // The certificates of this coordinator's authority that the other files hold.
  KeyFiles named;
  if (files.contains(kPublicAuthorityFile)) {
    named[kPublicAuthorityFile] = files.at(kPublicAuthorityFile);
  }
  const std::optional<Endpoint> endpoint = RecordedEndpoint(files);
  if (endpoint) named[kEndpointFile] = CertificatePem(endpoint->authority);
  std::erase_if(named, [](const auto& file) { return !IsCoordinatorAuthority(file.second); });

  if (!files.contains(kAuthorityFile)) {
    // With an endpoint that names no such authority, tokens trust the operator's own certificate.
    const bool was_used =
        !named.empty() || files.contains(kPublicAuthorityFile) || (tokens_were_issued && !endpoint);
    return was_used ? LostAuthority("is missing") : absl::OkStatus();
  }
  const std::string& identity = files.at(kAuthorityFile);
  if (!IsSoundAuthorityIdentity(identity)) return LostAuthority("is damaged");
  for (const auto& [name, certificate] : named) {
    if (CertificateDer(certificate) != CertificateDer(identity)) {
      return LostAuthority(absl::StrCat("is not the authority in the file ", name));
    }
  }
  return absl::OkStatus();
}

std::vector<std::string> DamagedDerivedFiles(const KeyFiles& files) {
  std::vector<std::string> names;
  if (files.contains(kPublicAuthorityFile) &&
      !IsCoordinatorAuthority(files.at(kPublicAuthorityFile))) {
    names.emplace_back(kPublicAuthorityFile);
  }
  if (files.contains(kEndpointFile) && !RecordedEndpoint(files)) names.emplace_back(kEndpointFile);
  return names;
}

}  // namespace hailstone
