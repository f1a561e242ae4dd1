#include "common/input/content_lines.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace hailstone {
namespace {

constexpr char kPadding[] = " \t,;|";

// What a spreadsheet saves for a number that it has lost. It must not pass for a comment.
bool IsErrorValue(absl::string_view text) {
  const absl::string_view cell = text.substr(0, text.find_first_of(" \t,;\""));
  return cell == "#N/A" || (cell.size() > 2 && cell[0] == '#' && absl::ascii_isupper(cell[1]) &&
                            (cell.back() == '!' || cell.back() == '?'));
}

bool IsBlankOrComment(const TextLine& line) {
  const size_t first = line.text.find_first_not_of(" \t,;|\"");
  if (first == absl::string_view::npos) return true;
  const absl::string_view text = line.text.substr(first);
  // As in the header "#,n", or the ##### of a column that was too narrow.
  const size_t after_marks = text.find_first_not_of('#');
  const bool is_cell = after_marks < text.size() && absl::StrContains(",;", text[after_marks]);
  return (text[0] == '#' && !is_cell && !IsErrorValue(text)) || absl::StartsWith(text, "//") ||
         absl::StartsWith(text, "```") ||
         (text.size() > 2 && text.find_first_not_of("-=:+| ") == absl::string_view::npos);
}

}  // namespace

std::string_view Bare(absl::string_view text) {
  if (!IsErrorValue(text)) text = text.substr(0, text.find('#'));
  const size_t first = text.find_first_not_of(kPadding);
  if (first == absl::string_view::npos) return "";
  return {text.data() + first, text.find_last_not_of(kPadding) + 1 - first};
}

bool IsProse(const TextLine& line) {
  if (IsErrorValue(line.text)) return false;
  const size_t first = line.text.find_first_not_of(" \t,;|\"'=+-.([{");
  return first == absl::string_view::npos || !absl::ascii_isdigit(line.text[first]);
}

std::optional<TextLine> PeekContent(TextLines& lines) {
  for (TextLines ahead = lines; !ahead.empty(); lines = ahead) {
    if (const TextLine line = ahead.Take(); !IsBlankOrComment(line)) return line;
  }
  return std::nullopt;
}

std::optional<TextLine> TakeContent(TextLines& lines) {
  return PeekContent(lines) ? std::optional(lines.Take()) : std::nullopt;
}

bool LooksNumeric(std::string_view cell) {
  const size_t first = cell.find_first_not_of("\"'=+-(");
  return first != std::string_view::npos && absl::ascii_isdigit(cell[first]);
}

bool LooksLikeFigure(std::string_view cell) {
  return LooksNumeric(cell) &&
         cell.find_first_of("-/:", cell.find_first_of("0123456789")) == std::string_view::npos;
}

}  // namespace hailstone
