#include "server/import/evidence.h"

#include "absl/strings/str_cat.h"

namespace hailstone::importing {

std::vector<collatz::ScoredStart> ExportedSearch::Stairs() const {
  std::vector<collatz::ScoredStart> stairs = assumed.records;
  for (const auto& [n, delays] : hits) {
    if (!delays) continue;
    collatz::ScoredStart start{n, ScoreOf(scope().quantity(), n, *delays)};
    if (!Reaches(stairs, start)) stairs.push_back(std::move(start));
  }
  return stairs;
}

collatz::LeastStarts ExportedSearch::LeastHits() const {
  collatz::LeastStarts least;
  for (const auto& [n, delays] : hits) {
    if (delays) least.Add({n, delays->In(scope().steps)});
  }
  return least;
}

const ExportedFindings& ExportedEvidence::FindingsOf(const ExportedAttempt& attempt) const {
  static const ExportedFindings kNone;
  const auto found = findings.find(attempt.findings_under);
  return found == findings.end() ? kNone : found->second;
}

void Reject(const std::string& why) { throw Failure(absl::InvalidArgumentError(why)); }

void Reject(const ExportedSearch& search, const std::string& why) {
  Reject(absl::StrCat("campaign ", search.id, " of the evidence does not hold: ", why));
}

}  // namespace hailstone::importing
