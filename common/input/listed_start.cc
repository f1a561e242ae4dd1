#include "common/input/listed_start.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "common/input/number.h"
#include "common/text.h"

namespace hailstone {
namespace {

bool HasOnly(absl::string_view text, absl::string_view characters) {
  return text.find_first_not_of(characters) == absl::string_view::npos;
}

// Without the ways of making a spreadsheet keep a number as text: ="123", "123" and '123.
absl::string_view Unguarded(absl::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  absl::ConsumePrefix(&text, "=");
  if (text.size() > 1 && text.front() == '"' && text.back() == '"') {
    text = absl::StripAsciiWhitespace(text.substr(1, text.size() - 2));
  }
  if (absl::ConsumePrefix(&text, "'")) absl::ConsumeSuffix(&text, "'");
  absl::ConsumePrefix(&text, "+");
  return text;
}

// 27.0 and 27,00 are whole, if short enough to have passed through a double unharmed.
absl::string_view WithoutZeroDecimals(absl::string_view text) {
  for (const char* decimals : {".0", ",0", ".00", ",00"}) {
    const absl::string_view whole = absl::StripSuffix(text, decimals);
    if (whole != text && std::ranges::count_if(whole, absl::ascii_isdigit) <= 15) return whole;
  }
  return text;
}

// Writes any locale's group separator as a comma. A lone point may be a decimal point, and stays.
std::string WithCommaGroups(absl::string_view text) {
  for (const std::string separator : {" ", "'", "."}) {
    const bool lone_point = separator == "." && std::ranges::count(text, '.') < 2;
    if (!lone_point && HasOnly(text, "0123456789" + separator)) {
      return absl::StrReplaceAll(text, {{separator, ","}});
    }
  }
  return std::string(text);
}

bool IsRoundedNotation(absl::string_view text) {
  return HasOnly(text, "0123456789.,eE+") &&
         (absl::StrContains(text, "e+") || absl::StrContains(text, "E+") ||
          (absl::StrContains(text, 'E') && text.find_first_of(".,") != absl::string_view::npos));
}

}  // namespace

absl::StatusOr<mpz_class> ParseCell(std::string_view text) {
  // Most cells hold just a short number, and a file may hold millions.
  if (uint64_t n = 0; std::ranges::all_of(text, absl::ascii_isdigit) &&
                      absl::SimpleAtoi({text.data(), text.size()}, &n)) {
    return mpz_class(n);
  }
  if (text.size() > kMaxNumberBytes) return ParseNumber(text);  // Refused before it is copied.
  const auto refuse = [text](const char* why) {
    return absl::InvalidArgumentError(Quoted(text) + why);
  };
  const std::string typed = InKeyboardSigns(text);
  const absl::string_view cell = Unguarded(typed);
  if (IsRoundedNotation(cell)) {
    return refuse(
        " looks rounded by a spreadsheet, which keeps 15 digits at most: give all its digits, "
        "from a column formatted as text");
  }
  if (cell.find('-', 1) != absl::string_view::npos && HasOnly(cell, "0123456789- ")) {
    return refuse(" looks like a date or a range, not a number");
  }
  if (absl::EndsWith(cell, ".0") && HasOnly(absl::StripSuffix(cell, ".0"), "0123456789") &&
      WithoutZeroDecimals(cell) == cell) {
    return refuse(
        " is not a whole number but floating point, which may have rounded so many digits");
  }
  const std::string plain = WithCommaGroups(WithoutZeroDecimals(cell));
  absl::StatusOr<mpz_class> n = ParseNumber(plain);
  if (!n.ok()) {
    return absl::InvalidArgumentError(
        absl::StrReplaceAll(n.status().message(), {{Quoted(plain), Quoted(text)}}));
  }
  return n;
}

absl::StatusOr<mpz_class> ParseListedStart(std::string_view text) {
  ASSIGN_OR_RETURN(mpz_class n, ParseCell(text));
  if (n < 1) return absl::InvalidArgumentError(Quoted(text) + " is not positive");
  return n;
}

}  // namespace hailstone
