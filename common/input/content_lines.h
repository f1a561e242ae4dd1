// The lines of a file of numbers that are neither blank nor comments.
#pragma once

#include <optional>
#include <string_view>

#include "common/input/text_lines.h"

namespace hailstone {

// Passes over blank lines and comments, and gives the next other line without taking it.
std::optional<TextLine> PeekContent(TextLines& lines);
std::optional<TextLine> TakeContent(TextLines& lines);

// Without a comment, or the empty cells that a spreadsheet puts around a lone column.
std::string_view Bare(absl::string_view text);
inline std::string_view BareCell(std::string_view cell) { return Bare({cell.data(), cell.size()}); }

// Whether it opens with words, as a title or a header does.
bool IsProse(const TextLine& line);

// Whether it opens as a number does. It may still be none.
bool LooksNumeric(std::string_view cell);

// The same, unless it looks like a date or a time.
bool LooksLikeFigure(std::string_view cell);

}  // namespace hailstone
