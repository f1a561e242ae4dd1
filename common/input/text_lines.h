#pragma once

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"
#include "common/status.h"

namespace hailstone {

// Every file that a user brings comes through here. Gives UTF-8 for UTF-16, drops byte-order marks
// and ends each line with \n. Refuses what is not text.
absl::StatusOr<std::string> DecodeText(std::string bytes);

// Without the "> " that a mail program puts before each line that it quotes.
std::string WithoutMailQuotes(absl::string_view text);

// Both of those, with plain spaces and quotes and no invisible characters: for text in which
// nothing is a name.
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
