// How long the blocks of a search will take on the yardstick, from the plans of its last octaves.
#pragma once

#include <vector>

#include "common/questions/question.h"

namespace hailstone::collatz {

class Forecast {
 public:
  // For the blocks from `from`, where one begins, to `to`. The records that the search will find
  // are taken to be those that are known or can be hunted. It takes some tenths of a second.
  Forecast(const Question& question, RecordsBelow known, Uint128 from, Uint128 to);

  // In numbers a second.
  double RateAt(Uint128 n) const;
  double SecondsFor(Uint128 lo, Uint128 hi) const;

 private:
  struct Stretch {
    Uint128 lo;
    double rate;
  };

  std::vector<Stretch> stretches_;  // Descending, and the last is from 0.
};

}  // namespace hailstone::collatz
