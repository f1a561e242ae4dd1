#include "common/input/number_file.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/input/knockel_log.h"
#include "common/input/table_cells.h"
#include "common/text.h"

namespace hailstone {
namespace {

// A short expression can stand for a long number, so the file's size does not bound this.
constexpr size_t kMaxBitsInFile = size_t{1} << 28;
constexpr size_t kSpreadsheetDigits = 15;

// A spreadsheet that shows long numbers in full still turns each digit past the 15th to zero.
void WarnIfZeroFilled(NumberFile& file) {
  size_t first_suspect = 0;
  for (const ListedStart& start : file.starts) {
    const std::string digits = start.n.get_str();
    if (digits.size() <= kSpreadsheetDigits) continue;
    const size_t significant = digits.find_last_not_of('0') + 1;
    if (significant > kSpreadsheetDigits) return;
    if (first_suspect == 0 && significant > 4) first_suspect = start.line;
  }
  if (first_suspect == 0) return;
  file.warnings.push_back(absl::StrCat("line ", first_suspect,
                                       ": every long number has only zeros after its 15th ",
                                       "digit, so a spreadsheet may have rounded them"));
}

// 1.161 alone is ambiguous, but not in a file that also holds 1.117.065.
void SettlePointsAsGroups(std::vector<FoundCell>& cells) {
  const auto shows_groups = [](const FoundCell& cell) {
    return cell.text.find_first_not_of("0123456789.") == std::string::npos &&
           std::ranges::count(cell.text, '.') > 1 && ParseListedStart(cell.text).ok();
  };
  if (std::ranges::none_of(cells, shows_groups)) return;
  for (FoundCell& cell : cells) std::ranges::replace(cell.text, '.', ',');
}

}  // namespace

absl::StatusOr<NumberFile> ParseNumberFile(std::string_view bytes) {
  ASSIGN_OR_RETURN(const std::string text, NormalizeText(bytes));
  std::vector<TextLine> lines = SplitLines(text);
  if (IsKnockelLog(lines)) return ParseKnockelLog(lines);

  NumberFile file;
  ASSIGN_OR_RETURN(std::vector<FoundCell> cells, FindStartCells(std::move(lines), file.warnings));
  SettlePointsAsGroups(cells);
  size_t bits = 0;
  bool warned_of_notation = false;
  for (const FoundCell& cell : cells) {
    absl::StatusOr<mpz_class> n = ParseListedStart(cell.text);
    if (!n.ok()) return RefuseLine(cell.line, n.status().message());
    bits += mpz_sizeinbase(n->get_mpz_t(), 2);
    if (bits > kMaxBitsInFile) return RefuseLine(cell.line, "the numbers pass 2^28 bits in all");
    if (!warned_of_notation && absl::StrContains(cell.text, '.') &&
        absl::StrContains(cell.text, 'e')) {
      file.warnings.push_back(absl::StrCat("line ", cell.line.number, ": ", Quoted(cell.text),
                                           " is taken as exact, but may have been rounded"));
      warned_of_notation = true;
    }
    file.starts.push_back({.n = *std::move(n), .line = cell.line.number});
  }
  if (file.starts.empty()) return absl::InvalidArgumentError("the file holds no numbers");
  WarnIfZeroFilled(file);
  return file;
}

}  // namespace hailstone
