#include "common/input/term_list.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/input/content_lines.h"
#include "common/text.h"

namespace hailstone {
namespace {

// Without a comment, or the brackets of a program's list.
absl::string_view TermsIn(absl::string_view text) {
  text = absl::StripAsciiWhitespace(text.substr(0, text.find('#')));
  if (!absl::ConsumePrefix(&text, "[")) absl::ConsumePrefix(&text, "{");
  if (!absl::ConsumeSuffix(&text, "]") && !absl::StrContains(text, '{')) {
    absl::ConsumeSuffix(&text, "}");
  }
  for (const char* more : {"...", "…"}) absl::ConsumeSuffix(&text, more);
  return absl::StripAsciiWhitespace(text);
}

// Where a space follows the commas that part the terms, the other commas group digits.
absl::Status VisitTerms(size_t line, absl::string_view text, bool spaced, CellVisitor visit) {
  absl::ConsumeSuffix(&text, ",");
  for (absl::string_view term : absl::StrSplit(text, absl::ByString(spaced ? ", " : ","))) {
    term = absl::StripAsciiWhitespace(term);
    const std::string_view cell(term.data(), term.size());
    if (cell.size() > 1 && cell[0] == '0' && absl::ascii_isdigit(cell[1])) {
      return RefuseLine(line, Quoted({text.data(), text.size()}) +
                                  " is neither a list nor digits grouped in threes or sixes");
    }
    RETURN_IF_ERROR(visit({line, cell}));
  }
  return absl::OkStatus();
}

bool TakeSequenceNumber(absl::string_view& text) {
  constexpr size_t kLength = sizeof("A006877") - 1;
  if (text.size() < kLength || text[0] != 'A' ||
      !std::ranges::all_of(text.substr(1, kLength - 1), absl::ascii_isdigit)) {
    return false;
  }
  text = absl::StripLeadingAsciiWhitespace(text.substr(kLength));
  return true;
}

// The terms in "%S A006877 1,2,3," or "A006877 ,1,2,3,".
std::optional<absl::string_view> OeisTerms(absl::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  for (const char* tag : {"%S ", "%T ", "%U "}) {
    if (!absl::ConsumePrefix(&text, tag)) continue;
    TakeSequenceNumber(text);
    return text;
  }
  if (TakeSequenceNumber(text) && absl::ConsumePrefix(&text, ",") && !text.empty() &&
      text.find_first_not_of("0123456789,-") == absl::string_view::npos) {
    return text;
  }
  return std::nullopt;
}

}  // namespace

bool IsOeisEntry(TextLines lines) {
  while (const std::optional<TextLine> line = TakeContent(lines)) {
    if (OeisTerms(line->text)) return true;
    if (!IsProse(*line)) break;
  }
  return false;
}

CellReader OeisCells(TextLines lines) {
  return [lines](CellVisitor visit) {
    TextLines rest = lines;
    bool in_terms = false;
    while (const std::optional<TextLine> line = TakeContent(rest)) {
      std::optional<absl::string_view> terms = OeisTerms(line->text);
      // A mail program may have wrapped the line.
      if (!terms && in_terms && !IsProse(*line)) terms = absl::StripAsciiWhitespace(line->text);
      in_terms = terms.has_value();
      if (terms && !terms->empty()) RETURN_IF_ERROR(VisitTerms(line->number, *terms, false, visit));
    }
    return absl::OkStatus();
  };
}

bool IsTermList(TextLines rows) {
  size_t lines = 0;
  size_t commas = 0;
  bool spaced = false;
  bool goes_on = true;
  while (const std::optional<TextLine> line = TakeContent(rows)) {
    const absl::string_view text = TermsIn(line->text);
    if (!goes_on || text.find_first_of("\t;|") != absl::string_view::npos ||
        absl::StrContains(text, ",,")) {
      return false;
    }
    ++lines;
    commas += std::ranges::count(text, ',');
    spaced = spaced || absl::StrContains(text, ", ");
    goes_on = absl::EndsWith(text, ",");
  }
  // If every line ends in a comma, they may be a table's rows. 1,5 may be a fraction.
  return (lines == 1 || !goes_on) && (spaced || commas - (goes_on && commas > 0 ? 1 : 0) > 1);
}

CellReader TermCells(TextLines rows) {
  bool spaced = false;
  for (TextLines rest = rows; const std::optional<TextLine> line = TakeContent(rest);) {
    spaced = spaced || absl::StrContains(TermsIn(line->text), ", ");
  }
  return [rows, spaced](CellVisitor visit) {
    TextLines rest = rows;
    while (const std::optional<TextLine> line = TakeContent(rest)) {
      RETURN_IF_ERROR(VisitTerms(line->number, TermsIn(line->text), spaced, visit));
    }
    return absl::OkStatus();
  };
}

size_t RisingTerms(TextLines rows) {
  size_t count = 0;
  std::string_view last;
  const absl::Status rising = TermCells(rows)([&](const StartCell& term) {
    if (!std::ranges::all_of(term.text, absl::ascii_isdigit) ||
        std::pair(term.text.size(), term.text) <= std::pair(last.size(), last)) {
      return absl::CancelledError();
    }
    last = term.text;
    ++count;
    return absl::OkStatus();
  });
  return rising.ok() ? count : 0;
}

}  // namespace hailstone
