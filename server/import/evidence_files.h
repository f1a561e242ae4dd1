// An export's files as text from a stranger. Every error throws a Failure that names the place.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "common/input/csv_row.h"
#include "common/uint128.h"

namespace hailstone::importing {

struct EvidenceFiles {
  std::map<std::string, std::string> texts;  // By name.
  std::string digest;
};

// Reads the seven files that the digest covers, and no other.
EvidenceFiles ReadEvidenceFiles(const std::filesystem::path& folder);

// The rows of one CSV file, whose cells are asked for by their columns' names.
class EvidenceTable {
 public:
  EvidenceTable(const EvidenceFiles& files, const char* name);

  bool Next();

  // False if the cell is empty, or the file has no such column.
  bool Has(const char* column) const;
  std::string_view Text(const char* column) const;
  Uint128 Number(const char* column, Uint128 most) const;
  int64_t Int(const char* column) const;
  uint32_t Uint32(const char* column) const;

  [[noreturn]] void RejectRow(const std::string& why) const;

 private:
  const char* name_;
  TextLines lines_;
  size_t line_ = 1;
  std::vector<std::string> columns_;
  CsvRow row_;
};

}  // namespace hailstone::importing
