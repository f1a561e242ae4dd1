#include "common/input/labelled_lines.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "common/input/content_lines.h"
#include "common/text.h"

namespace hailstone {
namespace {

constexpr std::string_view kMarks = ":=";
constexpr std::string_view kGaps = " \t,;|()[]";
// Twice as many as there are kinds. It bounds the memory that a line takes.
constexpr size_t kMostClaimsInLine = 32;

// A figure ends where the next label begins, or at the next mark.
size_t FigureLength(std::string_view text) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (kMarks.find(text[i]) != std::string_view::npos) return i;
    const bool is_times = text.substr(i).starts_with("x ");
    if (i > 0 && absl::ascii_isalpha(text[i]) && !is_times &&
        kGaps.find(text[i - 1]) != std::string_view::npos) {
      return i - 1;
    }
  }
  return text.size();
}

std::string_view LastWord(std::string_view words) {
  return words.substr(words.find_last_of(" \t") + 1);
}

bool IsTermLabel(std::string_view word) { return word.starts_with("a(") && word.ends_with(')'); }

// The 12 of "12:00" is none.
bool IsLabel(std::string_view name) {
  const std::string_view word = LastWord(name);
  return std::ranges::any_of(word, absl::ascii_isalpha) && !absl::ascii_isdigit(word.front());
}

void NoteUncompared(StartCell& start, std::string_view name) {
  if (start.uncompared.size() < kMostUncomparedNames) start.uncompared.push_back(Quoted(name));
}

// Nothing unless the line has just one start.
std::optional<StartCell> LabelledStart(const TextLine& line, const std::string& label) {
  const auto names_start = [&label](std::string_view name) {
    return label.empty() ? NamesStarts(name) || IsTermLabel(name) : NameKey(name) == NameKey(label);
  };
  StartCell start{line.number, ""};
  std::string_view rest = Bare(line.text);
  for (size_t mark = 0; (mark = rest.find_first_of(kMarks)) != std::string_view::npos;) {
    std::string_view name = BareCell(rest.substr(0, mark));
    if (name.starts_with('(')) name.remove_prefix(1);
    rest.remove_prefix(mark + 1);
    const size_t length = FigureLength(rest);
    std::string_view figure = BareCell(rest.substr(0, length));
    rest.remove_prefix(length);
    if (!LooksNumeric(figure)) continue;
    if (figure.ends_with(')') && figure.find('(') == std::string_view::npos)
      figure.remove_suffix(1);
    // Words may go before the start's label, but "odd steps" are not the steps.
    if (names_start(name) || names_start(LastWord(name))) {
      if (!start.text.empty()) return std::nullopt;
      start.text = figure;
    } else if (const std::optional<ClaimKind> kind = ClaimNamed(name)) {
      if (start.claims.size() == kMostClaimsInLine) return std::nullopt;
      start.claims.push_back({*kind, figure});
    } else if (IsLabel(name) && !NamesAside(name) && LooksLikeFigure(figure) &&
               !rest.starts_with(':')) {
      NoteUncompared(start, name);
    }
  }
  // As in "n=27 takes 500 steps".
  if (std::ranges::any_of(rest, absl::ascii_isdigit)) NoteUncompared(start, BareCell(rest));
  return start.text.empty() ? std::nullopt : std::optional(start);
}

}  // namespace

bool IsLabelled(TextLines lines, const std::string& label) {
  std::optional<TextLine> last;
  while (const std::optional<TextLine> line = TakeContent(lines)) last = line;
  return last && LabelledStart(*last, label);
}

CellReader LabelledCells(TextLines lines, std::string label, Doubts& doubts) {
  const TextLine top = PeekContent(lines).value();
  for (std::optional<TextLine> line = top; IsProse(*line) && !LabelledStart(*line, label);
       line = PeekContent(lines)) {
    lines.Take();
  }
  if (PeekContent(lines)->number != top.number) {
    doubts.Add(top.number, Quoted(Bare(top.text)) + " is taken for a title");
  }
  return [lines, label = std::move(label)](CellVisitor visit) {
    TextLines rest = lines;
    while (const std::optional<TextLine> line = TakeContent(rest)) {
      const std::optional<StartCell> start = LabelledStart(*line, label);
      if (!start) {
        return RefuseLine(line->number, Quoted(Bare(line->text)) +
                                            " does not label one start, as the last line does");
      }
      RETURN_IF_ERROR(visit(*start));
    }
    return absl::OkStatus();
  };
}

}  // namespace hailstone
