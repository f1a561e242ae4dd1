// An invitation, as one line that needs no quoting in a shell:
//
//   hailstone1/HOST/PORT/SERVER_NAME/AUTHORITY/TOKEN/CHECKSUM
//
// AUTHORITY is a DER certificate in base64url without padding. CHECKSUM covers all before its
// slash. The file of an owner who enrolled itself has a second line, with OWNER in base64url:
//
//   enrolment.TOKEN.OWNER.CHECKSUM
#pragma once

#include <string>
#include <string_view>

#include "common/limits.h"
#include "common/status.h"
#include "rpc/address.h"

namespace hailstone {

// Where a coordinator is, and how to know that it is the one.
struct Endpoint {
  Address address;
  std::string server_name;  // The name in its certificate.
  std::string authority;    // Who signed that certificate, as DER. Empty: the system's authorities.

  // The same wherever the coordinator moves.
  std::string Identity() const { return authority + server_name; }

  bool operator==(const Endpoint&) const = default;
};

// What it takes to enrol an owner's token.
struct Enrolment {
  std::string owner;  // Empty if there is no way.
  std::string token;  // The public one, or a pass.

  bool operator==(const Enrolment&) const = default;
};

struct Invitation {
  Endpoint endpoint;
  std::string token;
  Enrolment enrolment = {};  // If it stood beside the string.

  // Whether it serves only to enrol, and so is no secret.
  bool IsPublic() const { return token.starts_with(kPublicTokenPrefix); }

  bool operator==(const Invitation&) const = default;
};

std::string FormatJoinString(const Invitation& invitation);

// Ignores white space, which mail programs add. No error repeats the text, since it is a secret.
absl::StatusOr<Invitation> ParseJoinString(std::string text);

std::string FormatEnrolment(const Enrolment& enrolment);
// The first whole one in `text`; empty if there is none.
Enrolment FindEnrolment(std::string_view text);

// The one invitation in what a user pasted or saved, which may be a whole mail in any encoding that
// DecodeText reads.
absl::StatusOr<Invitation> FindJoinString(std::string bytes);

}  // namespace hailstone
