#include "common/text.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace hailstone {
namespace {

struct Character {
  std::string_view bytes;
  std::optional<uint32_t> code;  // Absent for a byte that is not UTF-8.
};

bool IsContinuation(char byte) { return (static_cast<uint8_t>(byte) & 0xC0) == 0x80; }

Character TakeCharacter(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text.front());
  const auto length = static_cast<size_t>(std::countl_one(lead));
  Character character{text.substr(0, 1), std::nullopt};
  if (length == 0) character.code = lead;
  if (length >= 2 && length <= 4 && length <= text.size() &&
      std::all_of(text.begin() + 1, text.begin() + length, IsContinuation)) {
    uint32_t code = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; ++i) code = code << 6 | (static_cast<uint8_t>(text[i]) & 0x3FU);
    constexpr uint32_t kLeastOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    if (code >= kLeastOfLength[length] && code <= 0x10FFFF && !surrogate) {
      character = {text.substr(0, length), code};
    }
  }
  text.remove_prefix(character.bytes.size());
  return character;
}

// C0 and C1 controls, line separators, and the marks that reorder the text around them.
bool IsControl(uint32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0x061C || code == 0x200E ||
         code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xFEFF;
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const Character character = TakeCharacter(text);
    if (character.code && !IsControl(*character.code)) {
      result += character.bytes;
    } else if (character.bytes.size() == 1) {
      absl::StrAppendFormat(&result, "\\x%02x", static_cast<uint8_t>(character.bytes[0]));
    } else {
      absl::StrAppendFormat(&result, "\\u%04x", *character.code);
    }
  }
  return result;
}

std::string Quoted(std::string_view text) {
  constexpr size_t kLongest = 60;
  std::string_view rest = text;
  for (size_t i = 0; i < kLongest && !rest.empty(); ++i) TakeCharacter(rest);
  text.remove_suffix(rest.size());
  return "'" + Printable(text) + (rest.empty() ? "'" : "...'");
}

std::string JsonString(std::string_view text) {
  std::string result = "\"";
  while (!text.empty()) {
    const Character character = TakeCharacter(text);
    if (!character.code || IsControl(*character.code)) {
      absl::StrAppendFormat(&result, "\\u%04x", character.code.value_or(0xFFFD));
      continue;
    }
    if (character.bytes == "\"" || character.bytes == "\\") result += '\\';
    result += character.bytes;
  }
  return result + '"';
}

std::string CsvField(std::string_view text) {
  // Where the list separator is the semicolon, a spreadsheet starts a cell after each one.
  std::string field;
  bool cell_starts = true;
  for (const char byte : Printable(text)) {
    if (cell_starts && std::string_view("=+-@").find(byte) != std::string_view::npos) field += '\'';
    field += byte;
    cell_starts = byte == ';' || (cell_starts && (byte == ' ' || byte == '"'));
  }
  if (field.find_first_of(",;\"") == std::string::npos) return field;
  return '"' + absl::StrReplaceAll(field, {{"\"", "\"\""}}) + '"';
}

size_t DisplayWidth(std::string_view text) {
  return text.size() - static_cast<size_t>(std::ranges::count_if(text, IsContinuation));
}

}  // namespace hailstone
