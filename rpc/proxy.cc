#include "rpc/proxy.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace hailstone {
namespace {

constexpr char kCurlsProxyPort[] = ":1080";

struct ProxySetting {
  std::string variable;
  std::string value;
};

// The first of `variables` that is not blank.
std::optional<ProxySetting> FirstSetting(const Environment& environment,
                                         std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    const char* text = environment(variable);
    const std::string value(absl::StripAsciiWhitespace(text == nullptr ? "" : text));
    if (!value.empty()) return ProxySetting{variable, value};
  }
  return std::nullopt;
}

// `network` is an IP address, with or without /BITS.
bool IsInNetwork(const std::string& ip, const std::string& network) {
  const size_t slash = network.find('/');
  const std::string base = IpBytes(network.substr(0, slash));
  size_t bits = 8 * base.size();
  if (slash != std::string::npos && !absl::SimpleAtoi(network.substr(slash + 1), &bits)) {
    return false;
  }
  if (base.size() != ip.size() || bits > 8 * ip.size()) return false;
  for (size_t bit = 0; bit < bits; ++bit) {
    if (((ip[bit / 8] ^ base[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

bool IsInDomain(absl::string_view name, absl::string_view domain) {
  name = absl::StripSuffix(name, ".");
  domain = absl::StripSuffix(absl::StripPrefix(absl::StripPrefix(domain, "*"), "."), ".");
  return absl::EqualsIgnoreCase(name, domain) ||
         absl::EndsWithIgnoreCase(name, absl::StrCat(".", domain));
}

// By one entry of no_proxy.
bool Exempts(std::string entry, const Address& coordinator) {
  if (entry == "*") return true;
  if (const absl::StatusOr<Address> with_port = ParseAddress(entry); with_port.ok()) {
    if (with_port->port != coordinator.port) return false;
    entry = with_port->host;
  }
  std::erase_if(entry, [](char c) { return c == '[' || c == ']'; });
  const std::string ip = IpBytes(coordinator.host);
  return ip.empty() ? IsInDomain(coordinator.host, entry) : IsInNetwork(ip, entry);
}

// A percent sign without two hexadecimal digits stands for itself.
std::string PercentDecoded(const std::string& text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string digits = text.substr(at + 1, 2);
    if (text[at] == '%' && digits.size() == 2 &&
        std::ranges::all_of(digits, absl::ascii_isxdigit)) {
      decoded += absl::HexStringToBytes(digits);
      at += 2;
    } else {
      decoded += text[at];
    }
  }
  return decoded;
}

absl::StatusOr<Proxy> ParseProxy(const ProxySetting& setting) {
  const auto refuse = [&](const std::string& why) {
    return absl::InvalidArgumentError(
        absl::StrCat(setting.variable, " ", why,
                     "; set it to http://[USER:PASSWORD@]HOST:PORT, or list the coordinator in "
                     "no_proxy"));
  };
  std::string rest = setting.value;
  if (const size_t end = rest.find("://"); end != std::string::npos && end == rest.find(':')) {
    const std::string scheme = absl::AsciiStrToLower(rest.substr(0, end));
    if (scheme != "http") {
      return refuse("names a proxy of the kind " + scheme + "://, which is not supported");
    }
    rest.erase(0, end + 3);
  }
  std::string credentials;
  if (const size_t at = rest.rfind('@'); at != std::string::npos) {
    const std::string written = rest.substr(0, at);
    credentials = PercentDecoded(written) + (absl::StrContains(written, ':') ? "" : ":");
    rest.erase(0, at + 1);
  }
  rest = rest.substr(0, rest.find('/'));
  if (rest.ends_with(']') || !absl::StrContains(rest, ':')) rest += kCurlsProxyPort;
  const absl::StatusOr<Address> address = ParseAddress(rest);
  if (!address.ok() || address->port == 0) return refuse("is not a proxy's address");
  return Proxy{setting.variable, *address, credentials};
}

}  // namespace

absl::StatusOr<std::optional<Proxy>> ChooseProxy(const Address& coordinator,
                                                 const Environment& environment) {
  const std::optional<ProxySetting> proxy = FirstSetting(
      environment,
      {"grpc_proxy", "https_proxy", "HTTPS_PROXY", "http_proxy", "all_proxy", "ALL_PROXY"});
  if (!proxy || coordinator.IsLoopback()) return std::nullopt;
  if (const auto exempt = FirstSetting(environment, {"no_grpc_proxy", "no_proxy", "NO_PROXY"})) {
    const std::vector<std::string> entries =
        absl::StrSplit(exempt->value, absl::ByAnyChar(", \t"), absl::SkipEmpty());
    for (const std::string& entry : entries) {
      if (Exempts(entry, coordinator)) return std::nullopt;
    }
  }
  return ParseProxy(*proxy);
}

}  // namespace hailstone
