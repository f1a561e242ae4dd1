#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/string_view.h"
#include "common/status.h"

namespace hailstone {

// UTF-8 with no byte-order mark, plain spaces and \n line ends, from what editors and spreadsheets
// save: UTF-8, UTF-16 or an 8-bit code page. Refuses what is not text.
absl::StatusOr<std::string> NormalizeText(std::string_view bytes);

struct TextLine {
  size_t number = 0;  // From 1.
  absl::string_view text;
  bool ended = true;  // A last line with no line end may have been cut short.
};

std::vector<TextLine> SplitLines(const std::string& text);

// Bad input, as "line N: why".
absl::Status RefuseLine(const TextLine& line, absl::string_view why);

}  // namespace hailstone
