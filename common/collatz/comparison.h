// How the records that a ledger holds stand to the published ones.
#pragma once

#include <string>
#include <vector>

#include "common/collatz/score.h"

namespace hailstone::collatz {

struct Interval {
  Uint128 lo = 0;
  Uint128 hi = 0;
};

class Comparison {
 public:
  // `searched` is where the ledger claims to hold every record.
  Comparison(RecordTable published, std::vector<Interval> searched)
      : published_(std::move(published)), searched_(std::move(searched)) {}

  // "agrees", "differs", "beyond" (the table ends below it) or "pending" (it is not in the table,
  // but a smaller start that is still to be searched may displace it).
  std::string Judge(const ScoredStart& found) const;

  // The published records in the searched ranges that `found` lacks.
  std::vector<ScoredStart> Missing(const std::vector<ScoredStart>& found) const;

 private:
  bool IsSearched(Uint128 n) const;

  RecordTable published_;
  std::vector<Interval> searched_;
};

// How far `intervals` reach from the lowest of them without a gap.
Interval LeadingRun(std::vector<Interval> intervals);

}  // namespace hailstone::collatz
