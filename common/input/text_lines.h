#pragma once

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"
#include "common/status.h"

namespace hailstone {

// UTF-8 with no byte-order mark, plain spaces and \n line ends, from what editors and spreadsheets
// save: UTF-8, UTF-16 or an 8-bit code page. Refuses what is not text.
absl::StatusOr<std::string> NormalizeText(std::string bytes);

struct TextLine {
  size_t number = 0;  // From 1.
  absl::string_view text;
  bool ended = true;  // A last line with no line end may have been cut short.
};

// The lines of a text that are still to be read. A copy reads on from the same place.
class TextLines {
 public:
  TextLines() = default;
  explicit TextLines(absl::string_view text) : rest_(text) {}

  bool empty() const { return rest_.empty(); }

  // There must be one.
  TextLine Take();

 private:
  absl::string_view rest_;
  size_t number_ = 1;
};

// Bad input, as "line N: why".
absl::Status RefuseLine(size_t line, absl::string_view why);

}  // namespace hailstone
