#include "common/input/text_lines.h"

#include <iconv.h>

#include <cerrno>
#include <cstdint>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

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

absl::StatusOr<std::string> NormalizeText(std::string bytes) {
  std::string text = std::move(bytes);
  if (text.starts_with("\xFE\xFF") || text.starts_with("\xFF\xFE")) {
    ASSIGN_OR_RETURN(text, FromUtf16(std::move(text)));
  }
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
