#include "common/input/text_lines.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "common/text.h"

namespace hailstone {
namespace {

// The byte-order mark tells iconv which UTF-16 it is.
absl::StatusOr<std::string> FromUtf16(std::string bytes) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    return absl::ErrnoToStatus(errno, "this system cannot read UTF-16");
  }
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("the UTF-16 text is damaged or cut short at byte ", in - bytes.data()));
  }
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

absl::StatusOr<std::string> DecodeText(std::string bytes) {
  std::string text = std::move(bytes);
  if (text.starts_with("\xFE\xFF") || text.starts_with("\xFF\xFE")) {
    ASSIGN_OR_RETURN(text, FromUtf16(std::move(text)));
  }
  if (absl::StrContains(text, '\0')) {
    return absl::InvalidArgumentError(
        "this is not a text file: unpack it, or save a spreadsheet as CSV");
  }
  return absl::StrReplaceAll(absl::StripSuffix(text, "\x1A"),
                             {{"\uFEFF", ""}, {"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}});
}

std::string WithoutMailQuotes(absl::string_view text) {
  std::string unquoted;
  unquoted.reserve(text.size());
  for (TextLines lines(text); !lines.empty();) {
    TextLine line = lines.Take();
    const absl::string_view marks = line.text.substr(0, line.text.find_first_not_of("> "));
    // >1000 is no quotation.
    if (absl::StartsWith(marks, ">") && (marks.back() == ' ' || marks == line.text)) {
      line.text.remove_prefix(marks.size());
    }
    absl::StrAppend(&unquoted, line.text, line.ended ? "\n" : "");
  }
  return unquoted;
}

absl::StatusOr<std::string> NormalizeText(std::string bytes) {
  ASSIGN_OR_RETURN(std::string text, DecodeText(std::move(bytes)));
  // The no-break and thin spaces and the curly apostrophe all serve to group digits.
  text = absl::StrReplaceAll(text, {{"\u00A0", " "},
                                    {"\u2009", " "},
                                    {"\u202F", " "},
                                    {"’", "'"},
                                    {"‘", "'"},
                                    {"“", "\""},
                                    {"”", "\""},
                                    {"\u00AD", ""},
                                    {"\u200B", ""},
                                    {"\u200E", ""},
                                    {"\u2060", ""}});
  if (!IsUtf8(text)) std::ranges::replace(text, '\xA0', ' ');  // As an 8-bit code page has it.
  return WithoutMailQuotes(text);
}

TextLine TextLines::Take() {
  const size_t end = rest_.find('\n');
  const TextLine line{number_++, rest_.substr(0, end), end != absl::string_view::npos};
  rest_.remove_prefix(line.ended ? end + 1 : rest_.size());
  return line;
}

absl::Status RefuseLine(size_t line, absl::string_view why) {
  return absl::InvalidArgumentError(absl::StrCat("line ", line, ": ", why));
}

}  // namespace hailstone
