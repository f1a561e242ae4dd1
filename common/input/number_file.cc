#include "common/input/number_file.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/text.h"

namespace hailstone {
namespace {

// A short expression can stand for a long number, so the file's size does not bound this.
constexpr size_t kMaxBitsInFile = size_t{1} << 28;

// A spreadsheet that shows long numbers in full still turns each digit past the 15th to zero.
class ZeroFillDetector {
 public:
  void See(const ListedStart& start) {
    constexpr size_t kSpreadsheetDigits = 15;
    if (has_more_digits_ || start.n < 1'000'000'000'000'000) return;
    const size_t significant = start.n.get_str().find_last_not_of('0') + 1;
    has_more_digits_ = significant > kSpreadsheetDigits;
    if (first_suspect_ == 0 && significant > 4) first_suspect_ = start.line;
  }

  // 0 if there is none.
  size_t suspect_line() const { return has_more_digits_ ? 0 : first_suspect_; }

 private:
  bool has_more_digits_ = false;
  size_t first_suspect_ = 0;
};

// 1.161 alone is ambiguous, but not in a file that also holds 1.117.065.
bool ShowsPointsAsGroups(std::string_view cell) {
  return std::ranges::count(cell, '.') > 1 &&
         cell.find_first_not_of("0123456789.") == std::string_view::npos &&
         ParseListedStart(cell).ok();
}

}  // namespace

absl::StatusOr<NumberFile> NumberFile::Parse(std::string bytes) {
  NumberFile file;
  ASSIGN_OR_RETURN(std::string text, NormalizeText(std::move(bytes)));
  file.text_ = std::make_unique<const std::string>(std::move(text));
  const TextLines lines(*file.text_);
  if (KnockelLog::Recognizes(lines)) {
    ASSIGN_OR_RETURN(file.log_, KnockelLog::Read(lines, file.warnings_));
  } else {
    ASSIGN_OR_RETURN(file.layout_, FindCellLayout(lines, file.warnings_));
    RETURN_IF_ERROR(file.SurveyCells());
  }
  RETURN_IF_ERROR(file.CheckStarts());
  return file;
}

absl::Status NumberFile::SurveyCells() {
  bool any = false;
  bool warned_of_notation = false;
  RETURN_IF_ERROR(ForEachStartCell(layout_, [&](size_t line, std::string_view cell) {
    any = true;
    points_are_groups_ = points_are_groups_ || ShowsPointsAsGroups(cell);
    if (!warned_of_notation && cell.find('.') != std::string_view::npos &&
        cell.find('e') != std::string_view::npos) {
      warnings_.push_back(absl::StrCat("line ", line, ": ", Quoted(cell),
                                       " is taken as exact, but may have been rounded"));
      warned_of_notation = true;
    }
    return absl::OkStatus();
  }));
  return any ? absl::OkStatus() : absl::InvalidArgumentError("the file holds no numbers");
}

absl::Status NumberFile::CheckStarts() {
  size_t bits = 0;
  ZeroFillDetector zero_fill;
  RETURN_IF_ERROR(ForEachStart([&](const ListedStart& start) {
    bits += mpz_sizeinbase(start.n.get_mpz_t(), 2);
    if (bits > kMaxBitsInFile) return RefuseLine(start.line, "the numbers pass 2^28 bits in all");
    if (!log_) zero_fill.See(start);
    return absl::OkStatus();
  }));
  if (zero_fill.suspect_line() != 0) {
    warnings_.push_back(absl::StrCat("line ", zero_fill.suspect_line(),
                                     ": every long number has only zeros after its 15th ",
                                     "digit, so a spreadsheet may have rounded them"));
  }
  return absl::OkStatus();
}

absl::Status NumberFile::ForEachStart(StartVisitor visit) const {
  if (log_) return log_->ForEachStart(visit);
  return ForEachStartCell(layout_, [&](size_t line, std::string_view cell) {
    std::string regrouped;
    if (points_are_groups_) {
      regrouped = cell;
      std::ranges::replace(regrouped, '.', ',');
      cell = regrouped;
    }
    absl::StatusOr<mpz_class> n = ParseListedStart(cell);
    if (!n.ok()) return RefuseLine(line, n.status().message());
    return visit({.n = *std::move(n), .line = line});
  });
}

absl::Status NumberFile::ForEachTask(TaskVisitor visit) const {
  return log_ ? log_->ForEachTask(visit) : absl::OkStatus();
}

}  // namespace hailstone
