// X.509 with OpenSSL. An identity is PEM text: a P-256 private key, then its certificate.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "common/status.h"

namespace hailstone {

// A new self-signed authority that never expires.
absl::StatusOr<std::string> MakeAuthorityIdentity();

// Whether the key is sound, is the certificate's, and has signed it.
bool IsSoundAuthorityIdentity(const std::string& identity);

// Whether a certificate is one that MakeAuthorityIdentity made, rather than an operator's own.
bool IsCoordinatorAuthority(const std::string& pem);

// A new server identity for `hosts`, which are names or IP addresses, signed by `authority`.
absl::StatusOr<std::string> IssueServerIdentity(const std::string& authority,
                                                const std::vector<std::string>& hosts,
                                                std::chrono::seconds lifetime);

// The first certificate in `pem`, as DER.
absl::StatusOr<std::string> CertificateDer(const std::string& pem);

// Refuses a certificate that is not the key's, has expired or is not for `host`.
absl::Status CheckServerCertificate(const std::string& certificate_pem, const std::string& key_pem,
                                    const std::string& host);

// As DER, the root in `authorities_pem` that the server's chain leads to. If there is none, the
// error says why a worker would refuse the chain.
absl::StatusOr<std::string> RootOfChain(const std::string& chain_pem,
                                        const std::string& authorities_pem);

}  // namespace hailstone
