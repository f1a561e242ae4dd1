#include "cli/config_file.h"

#include <toml++/toml.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/input/text_lines.h"
#include "common/text.h"

namespace hailstone::cli {
namespace {

using SourceLines = std::vector<std::string>;

// Puts quotes around the value in `name = value`, unless it is a string, an array or a table.
bool QuoteBareValue(std::string& line) {
  const absl::string_view code = absl::string_view(line).substr(0, line.find('#'));
  const size_t equals = code.find('=');
  if (equals == absl::string_view::npos) return false;
  const std::string value(absl::StripAsciiWhitespace(code.substr(equals + 1)));
  const bool is_ipv6_address = value.starts_with('[') && absl::StrContains(value, "]:");
  if ((value.find_first_of("\"'[{") == 0 && !is_ipv6_address) || !IsUtf8(value)) return false;
  line = line.substr(0, equals + 1) + JsonString(value);
  return true;
}

// Undoes what a word processor or a mail program does to a line's spaces and to a value's quotes.
bool Retype(std::string& line) {
  std::string typed = absl::StrReplaceAll(line, {{"\u00A0", " "}});
  if (absl::StrContains(typed, "= “") || absl::StrContains(typed, "=“")) {
    absl::StrReplaceAll({{"“", "\""}, {"”", "\""}}, &typed);
  }
  return std::exchange(line, typed) != typed;
}

absl::Status RefuseSyntax(const toml::parse_error& error) {
  const std::string why(error.description());
  const char* advice =
      absl::StrContains(why, "redefine")
          ? "give each setting and each section once"
          : R"(write TOML in UTF-8: name = "text", path = 'C:\dir', flag = true, [submit.collatz], # comment)";
  return RefuseLine(error.source().begin.line, absl::StrCat(why, "; ", advice));
}

// Leaves `lines` as they were parsed.
absl::StatusOr<toml::table> ParseToml(SourceLines& lines) {
  // More than there are settings. Each costs a pass over the file.
  constexpr int kMostBareValues = 500;
  for (int quoted = 0;; ++quoted) {
    try {
      return toml::parse(absl::StrJoin(lines, "\n") + "\n");
    } catch (const toml::parse_error& error) {
      const size_t index = error.source().begin.line - size_t{1};
      if (quoted == kMostBareValues || index >= lines.size() ||
          !(Retype(lines[index]) || QuoteBareValue(lines[index]))) {
        return RefuseSyntax(error);
      }
    }
  }
}

absl::StatusOr<std::string> ScalarText(const toml::node& node, const SourceLines& lines) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  const toml::source_region& place = node.source();
  if (!node.is_value()) {
    return RefuseLine(place.begin.line,
                      "an array may hold only text and numbers, and a section takes single "
                      "brackets, as in [work]");
  }
  // As it was written, since a double would round 46.500000000000000001e18.
  std::string_view written = AfterCharacters(lines[place.begin.line - 1], place.begin.column - 1);
  written = written.substr(0, written.find_first_of(",]}#"));
  const std::string text = absl::StrReplaceAll({written.data(), written.size()}, {{"_", ""}});
  return std::string(absl::StripPrefix(absl::StripAsciiWhitespace(text), "+"));
}

absl::StatusOr<std::string> ValueText(const toml::node& node, const SourceLines& lines) {
  if (!node.is_array()) return ScalarText(node, lines);
  std::vector<std::string> items;
  for (const toml::node& item : *node.as_array()) {
    ASSIGN_OR_RETURN(items.emplace_back(), ScalarText(item, lines));
  }
  return absl::StrJoin(items, ",");
}

absl::Status CollectSettings(const toml::table& table, const std::string& command,
                             const SourceLines& lines, std::vector<Setting>& settings) {
  for (const auto& [key, node] : table) {
    const std::string name(key.str());
    if (const toml::table* section = node.as_table()) {
      const std::string member = command.empty() ? name : absl::StrCat(command, " ", name);
      RETURN_IF_ERROR(CollectSettings(*section, member, lines, settings));
    } else {
      ASSIGN_OR_RETURN(std::string text, ValueText(node, lines));
      settings.push_back(
          {command, name, std::move(text), node.is_array(), node.source().begin.line});
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::string Setting::Key() const {
  return command.empty() ? name
                         : absl::StrCat(absl::StrReplaceAll(command, {{" ", "."}}), ".", name);
}

absl::StatusOr<std::vector<Setting>> ParseConfigFile(std::string_view bytes) {
  ASSIGN_OR_RETURN(std::string text, DecodeText(std::string(bytes)));
  if (text.starts_with('>')) text = WithoutMailQuotes(text);
  SourceLines lines = absl::StrSplit(text, '\n');
  // The TOML reader recurses once for each part of a dotted key.
  constexpr int kMostDotsInLine = 1000;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (std::ranges::count(lines[i], '.') > kMostDotsInLine) {
      return RefuseLine(i + 1, absl::StrCat("it is past the limit of ", kMostDotsInLine, " dots"));
    }
  }
  ASSIGN_OR_RETURN(const toml::table table, ParseToml(lines));
  std::vector<Setting> settings;
  RETURN_IF_ERROR(CollectSettings(table, "", lines, settings));
  std::ranges::stable_sort(settings, {}, &Setting::line);
  return settings;
}

}  // namespace hailstone::cli
