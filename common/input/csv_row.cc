#include "common/input/csv_row.h"

#include <csv.h>

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace hailstone {
namespace {

struct RowBuilder {
  void Add(absl::string_view cell) {
    cell = absl::StripAsciiWhitespace(cell);
    if (std::exchange(opens_with_border, false)) return;
    if (row.width++ < kMostColumns) row.cells.emplace_back(cell);
    if (cell.empty()) return;
    row.filled_width = row.width;
    row.ends_in_number = absl::ascii_isdigit(cell.front());
  }

  bool opens_with_border = false;  // As a row of Markdown does.
  CsvRow row{};
  bool ended = false;
};

enum class Quoting {
  kStrict,
  kLenient,  // A cell that does not start with a quote may hold one, as ="27" does.
  kNone,     // For text that is no CSV, such as: "Big" one
};

// Sets `builder.ended`, unless a quote is left open. If `quoting` does not suit the row, it says
// which does.
std::optional<Quoting> SplitCsv(TextLines& lines, char delimiter, Quoting quoting,
                                RowBuilder& builder) {
  constexpr size_t kMostLinesInRow = 100;
  constexpr size_t kBufferGrowthBytes = 64 << 10;
  csv_parser parser;
  csv_init(&parser, quoting == Quoting::kStrict ? CSV_STRICT : 0);
  const absl::Cleanup free_parser = [&] { csv_free(&parser); };
  csv_set_delim(&parser, delimiter);
  csv_set_blk_size(&parser, kBufferGrowthBytes);
  if (quoting == Quoting::kNone) csv_set_quote(&parser, '\0');
  const auto add_cell = [](void* cell, size_t size, void* state) {
    static_cast<RowBuilder*>(state)->Add({static_cast<const char*>(cell), size});
  };
  const auto end_row = [](int /*terminator*/, void* state) {
    static_cast<RowBuilder*>(state)->ended = true;
  };
  for (size_t i = 0; i < kMostLinesInRow && !lines.empty() && !builder.ended; ++i) {
    const absl::string_view text = lines.Take().text;
    const size_t read = csv_parse(&parser, text.data(), text.size(), add_cell, end_row, &builder);
    if (read < text.size()) return text[read] == '"' ? Quoting::kLenient : Quoting::kNone;
    csv_parse(&parser, "\n", 1, add_cell, end_row, &builder);
  }
  return std::nullopt;
}

}  // namespace

std::optional<CsvRow> TakeCsvRow(TextLines& lines, char delimiter) {
  const absl::string_view text = absl::StripLeadingAsciiWhitespace(TextLines(lines).Take().text);
  const bool bordered = delimiter == '|' && absl::StartsWith(text, "|");
  RowBuilder builder{bordered};
  if (delimiter == ' ') {
    for (const absl::string_view cell :
         absl::StrSplit(lines.Take().text, absl::ByAnyChar(" \t"), absl::SkipEmpty())) {
      builder.Add(cell);
    }
    return std::move(builder.row);
  }
  const TextLines from_row = lines;
  if (const std::optional<Quoting> looser = SplitCsv(lines, delimiter, Quoting::kStrict, builder)) {
    lines = from_row;
    builder = {bordered};
    SplitCsv(lines, delimiter, *looser, builder);
  }
  if (!builder.ended) return std::nullopt;
  return std::move(builder.row);
}

CsvRow RowIn(absl::string_view line, char delimiter) {
  TextLines alone(line);
  return alone.empty() ? CsvRow{} : TakeCsvRow(alone, delimiter).value_or(CsvRow{});
}

}  // namespace hailstone
