// Text from strangers, made harmless for each place that shows it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace hailstone {

bool IsUtf8(std::string_view text);

// The key under which two names count as the same: NFKC case folding, without invisible
// characters, and with white space trimmed and collapsed. It may be empty. A name that is not
// UTF-8 is its own key.
std::string FoldedName(std::string_view name);

// Whether it has letters of more than one of Latin, Greek and Cyrillic, which share many shapes.
bool MixesLookAlikeScripts(std::string_view name);

// What follows the first `count` characters.
std::string_view AfterCharacters(std::string_view text, size_t count);

// For terminals and logs: one line, with control characters, direction overrides and bytes that
// are not UTF-8 written as escapes.
std::string Printable(std::string_view text);

// For error messages: printable, in quotes, and cut short if long.
std::string Quoted(std::string_view text);

// A JSON string, with its quotes, that is also safe to print.
std::string JsonString(std::string_view text);

// A CSV field that no spreadsheet takes for a formula.
std::string CsvField(std::string_view text);

// The columns that printable text takes in a terminal: two for 数, none for an accent.
size_t DisplayWidth(std::string_view text);

}  // namespace hailstone
