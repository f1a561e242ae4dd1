#include "server/keys/certificates.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <array>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace hailstone {
namespace {

constexpr char kAuthorityName[] = "Hailstone CA";
// Valid from long ago, so that a worker whose clock is behind can still connect.
constexpr char kValidFrom[] = "19700101000000Z";
constexpr char kNeverExpires[] = "99991231235959Z";  // RFC 5280, section 4.1.2.5.

template <auto kFree>
struct Freer {
  void operator()(auto* object) const { kFree(object); }
};
using Bio = std::unique_ptr<BIO, Freer<BIO_free>>;
using Certificate = std::unique_ptr<X509, Freer<X509_free>>;
using PrivateKey = std::unique_ptr<EVP_PKEY, Freer<EVP_PKEY_free>>;

struct Identity {
  PrivateKey key;
  Certificate certificate;
};

absl::Status OpenSslResult(bool succeeded) {
  if (succeeded) return absl::OkStatus();
  const char* reason = ERR_reason_error_string(ERR_get_error());
  return absl::InternalError(
      absl::StrCat("cannot make a certificate: ", reason != nullptr ? reason : "OpenSSL failed"));
}

Bio BioOver(const std::string& text) {
  return Bio(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

std::string ContentsOf(const Bio& bio) {
  char* data = nullptr;
  const auto size = static_cast<size_t>(BIO_get_mem_data(bio.get(), &data));
  return {data, size};
}

absl::StatusOr<Certificate> ReadCertificate(const std::string& pem) {
  Certificate certificate(PEM_read_bio_X509(BioOver(pem).get(), nullptr, nullptr, nullptr));
  if (certificate == nullptr) return absl::InvalidArgumentError("no PEM certificate was found");
  return certificate;
}

void FreeCertificates(STACK_OF(X509) * certificates) { sk_X509_pop_free(certificates, X509_free); }
using Certificates = std::unique_ptr<STACK_OF(X509), Freer<FreeCertificates>>;

absl::StatusOr<Certificates> ReadCertificates(const std::string& pem) {
  RETURN_IF_ERROR(ReadCertificate(pem).status());
  Certificates all(sk_X509_new_null());
  const Bio text = BioOver(pem);
  while (X509* next = PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr)) {
    sk_X509_push(all.get(), next);
  }
  ERR_clear_error();  // The end of the text is left as one.
  return all;
}

absl::StatusOr<std::string> DerOf(X509* certificate) {
  const Bio der(BIO_new(BIO_s_mem()));
  RETURN_IF_ERROR(OpenSslResult(i2d_X509_bio(der.get(), certificate) == 1));
  return ContentsOf(der);
}

absl::StatusOr<Identity> ReadIdentity(const std::string& certificate_pem,
                                      const std::string& key_pem) {
  Identity identity;
  ASSIGN_OR_RETURN(identity.certificate, ReadCertificate(certificate_pem));
  char no_password[] = "";
  identity.key.reset(
      PEM_read_bio_PrivateKey(BioOver(key_pem).get(), nullptr, nullptr, no_password));
  if (identity.key == nullptr) {
    return absl::InvalidArgumentError("no unencrypted PEM private key was found");
  }
  if (X509_check_private_key(identity.certificate.get(), identity.key.get()) != 1) {
    return absl::InvalidArgumentError("the key does not belong to the certificate");
  }
  return identity;
}

// A new key, and a certificate for it that still lacks its end, its extensions and its signature.
absl::StatusOr<Identity> DraftIdentity(const char* common_name) {
  Identity draft{PrivateKey(EVP_EC_gen("P-256")), Certificate(X509_new())};
  X509* certificate = draft.certificate.get();
  const std::unique_ptr<BIGNUM, Freer<BN_free>> serial(BN_new());
  RETURN_IF_ERROR(OpenSslResult(
      draft.key != nullptr && X509_set_version(certificate, X509_VERSION_3) == 1 &&
      BN_rand(serial.get(), 63, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1 &&
      BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)) != nullptr &&
      ASN1_TIME_set_string_X509(X509_getm_notBefore(certificate), kValidFrom) == 1 &&
      X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                                 reinterpret_cast<const unsigned char*>(common_name), -1, -1,
                                 0) == 1 &&
      X509_set_pubkey(certificate, draft.key.get()) == 1));
  return draft;
}

absl::StatusOr<std::string> SignIdentity(
    const Identity& subject, const Identity& issuer,
    const std::vector<std::pair<int, std::string>>& extensions) {
  X509* certificate = subject.certificate.get();
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer.certificate.get(), certificate, nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    const std::unique_ptr<X509_EXTENSION, Freer<X509_EXTENSION_free>> extension(
        X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()));
    RETURN_IF_ERROR(
        OpenSslResult(extension != nullptr && X509_add_ext(certificate, extension.get(), -1) == 1));
  }
  const Bio pem(BIO_new(BIO_s_mem()));
  RETURN_IF_ERROR(OpenSslResult(
      X509_set_issuer_name(certificate, X509_get_subject_name(issuer.certificate.get())) == 1 &&
      X509_sign(certificate, issuer.key.get(), EVP_sha256()) > 0 &&
      PEM_write_bio_PrivateKey(pem.get(), subject.key.get(), nullptr, nullptr, 0, nullptr,
                               nullptr) == 1 &&
      PEM_write_bio_X509(pem.get(), certificate) == 1));
  return ContentsOf(pem);
}

void AppendAlternativeName(std::string* names, const std::string& host) {
  const std::unique_ptr<ASN1_OCTET_STRING, Freer<ASN1_OCTET_STRING_free>> address(
      a2i_IPADDRESS(host.c_str()));
  absl::StrAppend(names, address != nullptr ? "IP:" : "DNS:", host);
}

}  // namespace

absl::StatusOr<std::string> MakeAuthorityIdentity() {
  ASSIGN_OR_RETURN(const Identity authority, DraftIdentity(kAuthorityName));
  RETURN_IF_ERROR(
      OpenSslResult(ASN1_TIME_set_string_X509(X509_getm_notAfter(authority.certificate.get()),
                                              kNeverExpires) == 1));
  return SignIdentity(authority, authority,
                      {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                       {NID_key_usage, "critical,keyCertSign"},
                       {NID_subject_key_identifier, "hash"}});
}

bool IsSoundAuthorityIdentity(const std::string& identity) {
  const absl::StatusOr<Identity> authority = ReadIdentity(identity, identity);
  if (!authority.ok()) return false;
  // Reading compares only the public halves.
  const std::unique_ptr<EVP_PKEY_CTX, Freer<EVP_PKEY_CTX_free>> context(
      EVP_PKEY_CTX_new(authority->key.get(), nullptr));
  return EVP_PKEY_check(context.get()) == 1 &&
         X509_verify(authority->certificate.get(), authority->key.get()) == 1;
}

bool IsCoordinatorAuthority(const std::string& pem) {
  const absl::StatusOr<Certificate> certificate = ReadCertificate(pem);
  if (!certificate.ok()) return false;
  X509* authority = certificate->get();
  std::array<char, 64> name{};
  X509_NAME_get_text_by_NID(X509_get_subject_name(authority), NID_commonName, name.data(),
                            name.size());
  return std::string_view(name.data()) == kAuthorityName &&
         X509_self_signed(authority, /*verify_signature=*/1) == 1;
}

absl::StatusOr<std::string> IssueServerIdentity(const std::string& authority,
                                                const std::vector<std::string>& hosts,
                                                std::chrono::seconds lifetime) {
  ASSIGN_OR_RETURN(const Identity issuer, ReadIdentity(authority, authority));
  ASSIGN_OR_RETURN(const Identity server, DraftIdentity("Hailstone coordinator"));
  RETURN_IF_ERROR(OpenSslResult(
      X509_gmtime_adj(X509_getm_notAfter(server.certificate.get()), lifetime.count()) != nullptr));
  return SignIdentity(server, issuer,
                      {{NID_basic_constraints, "critical,CA:FALSE"},
                       {NID_key_usage, "critical,digitalSignature"},
                       {NID_ext_key_usage, "serverAuth"},
                       {NID_authority_key_identifier, "keyid"},
                       {NID_subject_alt_name, absl::StrJoin(hosts, ",", AppendAlternativeName)}});
}

absl::StatusOr<std::string> CertificateDer(const std::string& pem) {
  ASSIGN_OR_RETURN(const Certificate certificate, ReadCertificate(pem));
  return DerOf(certificate.get());
}

absl::Status CheckServerCertificate(const std::string& certificate_pem, const std::string& key_pem,
                                    const std::string& host) {
  ASSIGN_OR_RETURN(const Identity identity, ReadIdentity(certificate_pem, key_pem));
  X509* certificate = identity.certificate.get();
  if (X509_cmp_current_time(X509_get0_notAfter(certificate)) <= 0) {
    return absl::InvalidArgumentError("the certificate has expired");
  }
  if (X509_check_host(certificate, host.data(), host.size(), 0, nullptr) != 1 &&
      X509_check_ip_asc(certificate, host.c_str(), 0) != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("the certificate is not for ", host, "; name its host with --advertise"));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> RootOfChain(const std::string& chain_pem,
                                        const std::string& authorities_pem) {
  ASSIGN_OR_RETURN(const Certificates chain, ReadCertificates(chain_pem));
  ASSIGN_OR_RETURN(const Certificates roots, ReadCertificates(authorities_pem));
  const std::unique_ptr<X509_STORE_CTX, Freer<X509_STORE_CTX_free>> check(X509_STORE_CTX_new());
  RETURN_IF_ERROR(OpenSslResult(
      X509_STORE_CTX_init(check.get(), nullptr, sk_X509_value(chain.get(), 0), chain.get()) == 1 &&
      X509_STORE_CTX_set_default(check.get(), "ssl_server") == 1));
  X509_STORE_CTX_set0_trusted_stack(check.get(), roots.get());
  if (X509_verify_cert(check.get()) != 1) {
    return absl::InvalidArgumentError(absl::StrCat(
        "every worker would refuse the certificate (",
        X509_verify_cert_error_string(X509_STORE_CTX_get_error(check.get())),
        "); --tls-authority must be the root that signed it, and --tls-certificate must hold any "
        "certificates between the two"));
  }
  STACK_OF(X509)* verified = X509_STORE_CTX_get0_chain(check.get());
  return DerOf(sk_X509_value(verified, sk_X509_num(verified) - 1));
}

}  // namespace hailstone
