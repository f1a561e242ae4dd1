#include "server/import/evidence_files.h"

#include <algorithm>
#include <array>
#include <sstream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "common/checksum.h"
#include "common/text.h"
#include "os/files.h"
#include "server/import/evidence.h"

namespace hailstone::importing {
namespace {

struct FileLimit {
  const char* name;
  size_t mebibytes;
};

// In the digest's order.
constexpr std::array<FileLimit, 7> kFileLimits = {{{"attempts.csv", 256},
                                                   {"audits.csv", 64},
                                                   {"coverage.csv", 64},
                                                   {"hits.csv", 512},
                                                   {"witnesses.csv", 512},
                                                   {"manifest.json", 16},
                                                   {"plans.jsonl", 128}}};

// A link could lead to a private file, and a pipe or a device might never end.
void CheckFile(const std::filesystem::path& path, size_t mebibytes) {
  std::error_code error;
  const std::filesystem::file_status status = symlink_status(path, error);
  if (!exists(status)) Reject(path.string() + " is missing: name a folder that `export` wrote");
  if (!is_regular_file(status)) Reject(path.string() + " is not a plain file");
  if (file_size(path, error) > mebibytes << 20) {
    Reject(absl::StrCat(path.string(), " is past the limit of ", mebibytes,
                        " MiB: export one campaign at a time"));
  }
}

}  // namespace

EvidenceFiles ReadEvidenceFiles(const std::filesystem::path& folder) {
  if (std::error_code error; !is_directory(folder, error)) {
    Reject(folder.string() + " is no folder: name one that `export` wrote");
  }
  for (const auto& [name, mebibytes] : kFileLimits) CheckFile(folder / name, mebibytes);
  EvidenceFiles files;
  std::stringstream listing;
  for (const auto& [name, mebibytes] : kFileLimits) {
    std::istringstream bytes(OrFail(os::ReadFile(folder / name, mebibytes << 20)));
    listing << Sha256Of(bytes) << "  " << name << '\n';
    absl::StatusOr<std::string> text = DecodeText(std::move(bytes).str());
    if (!text.ok()) Reject(absl::StrCat(name, ": ", text.status().message()));
    files.texts[name] = *std::move(text);
  }
  files.digest = Sha256Of(listing);
  return files;
}

EvidenceTable::EvidenceTable(const EvidenceFiles& files, const char* name)
    : name_(name), lines_(files.texts.at(name)) {
  if (!Next()) RejectRow("the header is missing");
  columns_ = row_.cells;
}

bool EvidenceTable::Next() {
  while (!lines_.empty()) {
    const TextLine line = lines_.Take();
    line_ = line.number;
    if (absl::StripAsciiWhitespace(line.text).empty()) continue;
    // An export escapes line breaks, so a row is one line.
    row_ = RowIn(line.text, ',');
    if (row_.width == 0) RejectRow("a quote is left open");
    if (!columns_.empty() && row_.width != columns_.size()) {
      RejectRow(absl::StrCat("it has ", row_.width, " cells, and the header ", columns_.size()));
    }
    return true;
  }
  return false;
}

bool EvidenceTable::Has(const char* column) const {
  return !row_[std::ranges::find(columns_, column) - columns_.begin()].empty();
}

std::string_view EvidenceTable::Text(const char* column) const {
  const auto found = std::ranges::find(columns_, column);
  if (found == columns_.end()) {
    Reject(absl::StrCat(name_, " has no column ", column,
                        ": its first line must name the columns as `export` does, with commas"));
  }
  return row_[found - columns_.begin()];
}

Uint128 EvidenceTable::Number(const char* column, Uint128 most) const {
  const std::optional<Uint128> number = FromDecimal(Text(column));
  if (number && *number <= most) return *number;
  RejectRow(absl::StrCat(column, " is ", Quoted(Text(column)), ", not a whole number from 0 to ",
                         ToDecimal(most)));
}

int64_t EvidenceTable::Int(const char* column) const {
  return static_cast<int64_t>(Number(column, INT64_MAX));
}

uint32_t EvidenceTable::Uint32(const char* column) const {
  return static_cast<uint32_t>(Number(column, UINT32_MAX));
}

void EvidenceTable::RejectRow(const std::string& why) const {
  Reject(absl::StrCat(name_, ", line ", line_, ": ", why));
}

}  // namespace hailstone::importing
