#include "common/text.h"

#include <utf8proc.h>

#include <cstdint>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace hailstone {
namespace {

struct Character {
  std::string_view bytes;
  std::optional<int32_t> code;  // Absent for a byte that is not UTF-8.
};

const utf8proc_uint8_t* Utf8Bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

Character TakeCharacter(std::string_view& text) {
  int32_t code = 0;
  const utf8proc_ssize_t length = utf8proc_iterate(Utf8Bytes(text), std::ssize(text), &code);
  const Character character = length > 0 ? Character{text.substr(0, length), code}
                                         : Character{text.substr(0, 1), std::nullopt};
  text.remove_prefix(character.bytes.size());
  return character;
}

// Compatibility mapping leaves a few separators, such as U+2028, as they are.
int32_t SeparatorAsSpace(int32_t code, void* /*data*/) {
  return utf8proc_category_string(code)[0] == 'Z' || code == 0x85 ? ' ' : code;
}

// C0 and C1 controls, line separators, and the marks that reorder the text around them.
bool IsControl(int32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0x061C || code == 0x200E ||
         code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xFEFF;
}

}  // namespace

bool IsUtf8(std::string_view text) {
  return utf8proc_decompose(Utf8Bytes(text), std::ssize(text), nullptr, 0, {}) >= 0;
}

std::string FoldedName(std::string_view name) {
  const auto nfkc_casefold = static_cast<utf8proc_option_t>(
      UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t length = utf8proc_map_custom(Utf8Bytes(name), std::ssize(name), &mapped,
                                                      nfkc_casefold, SeparatorAsSpace, nullptr);
  if (length < 0) return std::string(name);
  std::string folded(mapped, mapped + length);
  std::free(mapped);
  for (char& byte : folded) byte = absl::ascii_isspace(byte) ? ' ' : byte;
  absl::RemoveExtraAsciiWhitespace(&folded);
  return folded;
}

bool MixesLookAlikeScripts(std::string_view name) {
  bool latin = false;
  bool greek = false;
  bool cyrillic = false;
  while (!name.empty()) {
    const int32_t code = TakeCharacter(name).code.value_or(0);
    latin = latin || (code < 0x80 && absl::ascii_isalpha(code));
    greek = greek || (code >= 0x370 && code < 0x400);
    cyrillic = cyrillic || (code >= 0x400 && code < 0x530);
  }
  return (latin && (greek || cyrillic)) || (greek && cyrillic);
}

std::string_view AfterCharacters(std::string_view text, size_t count) {
  for (; count > 0 && !text.empty(); --count) TakeCharacter(text);
  return text;
}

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
  const std::string_view rest = AfterCharacters(text, kLongest);
  text.remove_suffix(rest.size());
  return "'" + Printable(text) + (rest.empty() ? "'" : "...'");
}

std::string JsonString(std::string_view text) {
  const std::string json =
      nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  // JSON lets some controls stand. But for DEL, Printable's escapes for those are JSON's too.
  return Printable(absl::StrReplaceAll(json, {{"\x7f", "\\u007f"}}));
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
  size_t width = 0;
  while (!text.empty()) width += utf8proc_charwidth(TakeCharacter(text).code.value_or('?'));
  return width;
}

}  // namespace hailstone
