#include "rpc/join_string.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/checksum.h"
#include "common/input/text_lines.h"
#include "common/text.h"

namespace hailstone {
namespace {

constexpr char kJoinFormat[] = "hailstone1";
constexpr char kEnrolmentOpening[] = "enrolment.";
enum JoinField { kFormat, kHost, kPort, kServerName, kAuthority, kToken, kChecksum, kFieldCount };

absl::Status DamagedJoinString() {
  return absl::InvalidArgumentError(
      "the join string is cut short or damaged; copy the whole line that `hailstone invite` "
      "printed");
}

absl::Status CheckJoinFormat(const std::string& format) {
  if (format == kJoinFormat) return absl::OkStatus();
  if (absl::StartsWith(format, "hailstone") && absl::ascii_isdigit(format.back())) {
    return absl::InvalidArgumentError(
        "the join string is from a newer version of Hailstone; upgrade this program");
  }
  return absl::InvalidArgumentError(
      absl::StrCat("that is no join string: one starts with ", kJoinFormat,
                   "/ and comes from the operator's `hailstone invite`"));
}

// Of the join string with which `text` opens, if that is whole.
size_t JoinStringLength(std::string_view text) {
  size_t last_slash = 0;
  for (int field = kFormat; field < kChecksum; ++field) {
    last_slash = text.find('/', last_slash + 1);
    if (last_slash == std::string_view::npos) return text.size();
  }
  return last_slash + 1 + Checksum("").size();
}

}  // namespace

std::string FormatJoinString(const Invitation& invitation) {
  const Endpoint& endpoint = invitation.endpoint;
  const std::string body =
      absl::StrCat(kJoinFormat, "/", endpoint.address.host, "/", endpoint.address.port, "/",
                   endpoint.server_name, "/", absl::WebSafeBase64Escape(endpoint.authority), "/",
                   invitation.token);
  return absl::StrCat(body, "/", Checksum(body));
}

absl::StatusOr<Invitation> ParseJoinString(std::string text) {
  std::erase_if(text, absl::ascii_isspace);
  const std::vector<std::string> fields = absl::StrSplit(text, '/');
  RETURN_IF_ERROR(CheckJoinFormat(fields[kFormat]));
  if (fields.size() != kFieldCount ||
      fields[kChecksum] != Checksum(text.substr(0, text.rfind('/')))) {
    return DamagedJoinString();
  }
  const std::string& host = fields[kHost];
  Invitation invitation;
  ASSIGN_OR_RETURN(
      invitation.endpoint.address,
      ParseAddress((absl::StrContains(host, ':') ? "[" + host + "]" : host) + ":" + fields[kPort]));
  invitation.endpoint.server_name = fields[kServerName];
  invitation.token = fields[kToken];
  if (!absl::WebSafeBase64Unescape(fields[kAuthority], &invitation.endpoint.authority) ||
      !std::ranges::all_of(invitation.token, absl::ascii_isgraph)) {
    return DamagedJoinString();
  }
  return invitation;
}

std::string FormatEnrolment(const Enrolment& enrolment) {
  const std::string body = absl::StrCat(kEnrolmentOpening, enrolment.token, ".",
                                        absl::WebSafeBase64Escape(enrolment.owner));
  return absl::StrCat(body, ".", Checksum(body));
}

Enrolment FindEnrolment(std::string_view text) {
  for (size_t begin = 0; (begin = text.find(kEnrolmentOpening, begin)) != std::string::npos;
       ++begin) {
    const std::vector<std::string> fields =
        absl::StrSplit(std::string(text.substr(begin)), absl::MaxSplits('.', 3));
    Enrolment enrolment;
    if (fields.size() < 4 || !absl::WebSafeBase64Unescape(fields[2], &enrolment.owner)) continue;
    enrolment.token = fields[1];
    if (text.substr(begin).starts_with(FormatEnrolment(enrolment)) &&
        std::ranges::all_of(enrolment.token, absl::ascii_isgraph) && IsUtf8(enrolment.owner)) {
      return enrolment;
    }
  }
  return {};
}

absl::StatusOr<Invitation> FindJoinString(std::string bytes) {
  ASSIGN_OR_RETURN(std::string text, NormalizeText(std::move(bytes)));
  // What mail programs and shells put where they break a line. The checksum guards the rest.
  std::erase_if(text,
                [](char c) { return absl::ascii_isspace(c) || absl::StrContains(">=\\", c); });
  if (text.empty()) {
    return absl::InvalidArgumentError("it is empty, so it holds no join string");
  }
  const std::string opening = absl::StrCat(kJoinFormat, "/");
  std::optional<Invitation> found;
  absl::Status damage;
  for (size_t begin = 0; (begin = text.find(opening, begin)) != std::string::npos;) {
    const size_t length = JoinStringLength(std::string_view(text).substr(begin));
    absl::StatusOr<Invitation> invitation = ParseJoinString(text.substr(begin, length));
    if (!invitation.ok()) {
      // A mail's subject or its prose may hold a part of the string, and a whole one may follow.
      damage.Update(invitation.status());
      begin += opening.size();
      continue;
    }
    if (found && found != *invitation) {
      return absl::InvalidArgumentError("there are two different join strings; keep just one");
    }
    found = *std::move(invitation);
    begin += length;
  }
  if (found) {
    found->enrolment = FindEnrolment(text);
    return *found;
  }
  RETURN_IF_ERROR(damage);
  return ParseJoinString(text.substr(std::min(text.find("hailstone"), text.size())));  // Says why.
}

}  // namespace hailstone
