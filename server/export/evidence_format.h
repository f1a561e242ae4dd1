// What the writer and the reader of an export must agree on.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "server/ledger/ledger.h"

namespace hailstone {

inline constexpr int kEvidenceVersion = 4;

struct EvidenceFile {
  const char* name;
  size_t most_mebibytes;  // That `import` reads.
};

// All but the checker, in the digest's order.
inline constexpr std::array<EvidenceFile, 7> kEvidenceFiles = {{{"attempts.csv", 256},
                                                                {"audits.csv", 64},
                                                                {"coverage.csv", 64},
                                                                {"hits.csv", 512},
                                                                {"witnesses.csv", 4096},
                                                                {"manifest.json", 16},
                                                                {"plans.jsonl", 128}}};

// The SHA-256 of what `sha256sum` prints for those files. Throws a Failure if one is unreadable.
std::string DigestOfEvidence(const std::filesystem::path& folder);

// A CSV field that is safe in a terminal and in a spreadsheet, and that loses nothing of the text.
std::string EvidenceField(const std::string& text);
// That text, from the field's cell.
std::string TextOfCell(const std::string& cell);

// The nested parts of an export. These two throw a Failure if the ledger cannot be read.
std::string ManifestJson(const Ledger& ledger, const std::vector<CampaignId>& campaigns);

// A block's frozen plan, on one line.
std::string PlanJson(const Ledger& ledger, BlockId block);

}  // namespace hailstone
