#include "common/input/number_file.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/input/file_form.h"
#include "common/text.h"

namespace hailstone {
namespace {

// A short expression can stand for a long number, so the file's size does not bound this.
constexpr size_t kMaxBitsInFile = size_t{1} << 28;

absl::Status TooManyBits(size_t line) {
  return RefuseLine(line, "the numbers pass 2^28 bits in all");
}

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

std::string WithPointsAsCommas(std::string_view cell) {
  std::string regrouped(cell);
  std::ranges::replace(regrouped, '.', ',');
  return regrouped;
}

absl::StatusOr<Claim> ParseFraction(const ClaimCell& cell) {
  constexpr size_t kMostDigits = 40;
  std::string digits(cell.text);
  const size_t point = std::min(digits.find_first_of(".,"), digits.size());
  digits.erase(point, 1);
  if (digits.empty() || digits.size() > kMostDigits ||
      digits.find_first_not_of("0123456789") != std::string::npos) {
    return absl::InvalidArgumentError(Quoted(cell.text) + " is not a decimal fraction");
  }
  return Claim{cell.kind, mpz_class(digits, 10), static_cast<int>(digits.size() - point)};
}

absl::StatusOr<Claim> ParseClaim(const ClaimCell& cell) {
  if (IsFraction(cell.kind)) return ParseFraction(cell);
  absl::StatusOr<mpz_class> value = ParseCell(cell.text);
  if (!value.ok()) {
    // In a whole number, 1.265 can only be grouped digits.
    absl::StatusOr<mpz_class> regrouped = ParseCell(WithPointsAsCommas(cell.text));
    if (!regrouped.ok()) return value.status();
    value = std::move(regrouped);
  }
  return Claim{cell.kind, *std::move(value)};
}

std::vector<Claim> ReadableClaims(const StartCell& start) {
  const bool has_shortcut_glide =
      std::ranges::count(start.claims, ClaimKind::kShortcutGlide, &ClaimCell::kind) > 0;
  std::vector<Claim> claims;
  for (ClaimCell cell : start.claims) {
    if (has_shortcut_glide && cell.kind == ClaimKind::kGlide) cell.kind = ClaimKind::kStandardGlide;
    if (absl::StatusOr<Claim> claim = ParseClaim(cell); claim.ok()) {
      claims.push_back(*std::move(claim));
    }
  }
  return claims;
}

}  // namespace

absl::StatusOr<NumberFile> NumberFile::Parse(std::string bytes, const std::string& column) {
  NumberFile file;
  ASSIGN_OR_RETURN(std::string text, NormalizeText(std::move(bytes)));
  file.text_ = std::make_unique<const std::string>(std::move(text));
  const TextLines lines(*file.text_);
  if (KnockelLog::Recognizes(lines)) {
    if (!column.empty()) return absl::InvalidArgumentError("a log has no columns for --column");
    ASSIGN_OR_RETURN(file.log_, KnockelLog::Read(lines, file.doubts_.warnings));
  } else {
    ASSIGN_OR_RETURN(file.cells_, FindStartCells(lines, column, file.doubts_));
    RETURN_IF_ERROR(file.SurveyCells());
  }
  RETURN_IF_ERROR(file.CheckStarts());
  return file;
}

absl::Status NumberFile::SurveyCells() {
  bool any = false;
  bool warned_of_notation = false;
  bool warned_of_claim = false;
  size_t claimed_bits = 0;
  std::set<std::string> uncompared;
  RETURN_IF_ERROR(cells_([&](const StartCell& cell) {
    any = true;
    points_are_groups_ = points_are_groups_ || ShowsPointsAsGroups(cell.text);
    if (!warned_of_notation && cell.text.find('.') != std::string_view::npos &&
        cell.text.find('e') != std::string_view::npos) {
      doubts_.Add(cell.line, Quoted(cell.text) + " is taken as exact, but may have been rounded");
      warned_of_notation = true;
    }
    for (const ClaimCell& claim : cell.claims) {
      if (const absl::StatusOr<Claim> read = ParseClaim(claim); read.ok()) {
        claimed_bits += mpz_sizeinbase(read->value.get_mpz_t(), 2);
      } else if (!std::exchange(warned_of_claim, true)) {
        doubts_.Add(cell.line, absl::StrCat("a claim is not compared: ", read.status().message()));
        doubts_.may_hide_claims = true;
      }
    }
    for (const std::string& name : cell.uncompared) {
      if (uncompared.size() == kMostUncomparedNames || !uncompared.insert(name).second) continue;
      doubts_.Add(cell.line, name +
                                 " is not compared: it has no name such as delay, glide or peak. "
                                 "If it holds the starts, give --column");
      doubts_.may_hide_claims = true;
    }
    return claimed_bits > kMaxBitsInFile ? TooManyBits(cell.line) : absl::OkStatus();
  }));
  return any ? absl::OkStatus() : absl::InvalidArgumentError("the file holds no numbers");
}

absl::Status NumberFile::CheckStarts() {
  size_t bits = 0;
  ZeroFillDetector zero_fill;
  RETURN_IF_ERROR(ForEachStart([&](const ListedStart& start) {
    bits += mpz_sizeinbase(start.n.get_mpz_t(), 2);
    if (bits > kMaxBitsInFile) return TooManyBits(start.line);
    if (!log_) zero_fill.See(start);
    return absl::OkStatus();
  }));
  if (zero_fill.suspect_line() != 0) {
    doubts_.Add(zero_fill.suspect_line(),
                "every long number has only zeros after its 15th digit, so a spreadsheet may have "
                "rounded them");
  }
  return absl::OkStatus();
}

absl::StatusOr<mpz_class> NumberFile::ParseStart(std::string_view cell) const {
  const bool regroup = points_are_groups_ && cell.find_first_of("^*") == std::string_view::npos;
  return regroup ? ParseListedStart(WithPointsAsCommas(cell)) : ParseListedStart(cell);
}

absl::Status NumberFile::ForEachStart(StartVisitor visit) const {
  if (log_) return log_->ForEachStart(visit);
  return cells_([&](const StartCell& cell) {
    absl::StatusOr<mpz_class> n = ParseStart(cell.text);
    if (!n.ok()) return RefuseLine(cell.line, n.status().message());
    return visit({.n = *std::move(n), .line = cell.line, .claims = ReadableClaims(cell)});
  });
}

absl::Status NumberFile::ForEachTask(TaskVisitor visit) const {
  return log_ ? log_->ForEachTask(visit) : absl::OkStatus();
}

}  // namespace hailstone
