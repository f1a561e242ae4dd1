#include "common/input/text_lines.h"

#include <cstdint>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace hailstone {
namespace {

// Only digits and punctuation matter here, so other characters past ASCII become '?'.
std::string FromUtf16(std::string_view bytes, bool big_endian) {
  std::string text;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const int unit = static_cast<uint8_t>(bytes[i + (big_endian ? 0 : 1)]) << 8 |
                     static_cast<uint8_t>(bytes[i + (big_endian ? 1 : 0)]);
    if (unit == 0xFEFF) continue;
    const bool space = unit == 0xA0 || unit == 0x2009 || unit == 0x202F;
    text += unit < 0x80 ? static_cast<char>(unit) : space ? ' ' : unit == 0x2019 ? '\'' : '?';
  }
  return text;
}

}  // namespace

absl::StatusOr<std::string> NormalizeText(std::string_view bytes) {
  const bool big_endian = bytes.starts_with("\xFE\xFF");
  const bool utf16 = big_endian || bytes.starts_with("\xFF\xFE");
  const std::string text = utf16 ? FromUtf16(bytes, big_endian) : std::string(bytes);
  if (absl::StrContains(text, '\0')) {
    return absl::InvalidArgumentError(
        "this is not a text file: unpack it, or save a spreadsheet as CSV");
  }
  // The no-break and thin spaces and the curly apostrophe all serve to group digits.
  return absl::StrReplaceAll(absl::StripSuffix(text, "\x1A"), {{"\xEF\xBB\xBF", ""},
                                                               {"\r\r\n", "\n"},
                                                               {"\r\n", "\n"},
                                                               {"\r", "\n"},
                                                               {"\xC2\xA0", " "},
                                                               {"\xA0", " "},
                                                               {"\xE2\x80\x89", " "},
                                                               {"\xE2\x80\xAF", " "},
                                                               {"\xE2\x80\x99", "'"}});
}

std::vector<TextLine> SplitLines(const std::string& text) {
  std::vector<TextLine> lines;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    lines.push_back({.number = lines.size() + 1, .text = line});
  }
  lines.back().ended = false;
  return lines;
}

absl::Status RefuseLine(const TextLine& line, absl::string_view why) {
  return absl::InvalidArgumentError(absl::StrCat("line ", line.number, ": ", why));
}

}  // namespace hailstone
