// How much of a search's answer is certain. Its own tasks being verified is not enough: a record
// also needs every smaller start accounted for, and any start that the ledger knows can refute it.
#pragma once

#include <optional>
#include <vector>

#include "server/collatz/range_search.h"

namespace hailstone::collatz {

// The least of the `known` starts below `limit` that `stairs` say cannot exist.
std::optional<Stair> FindRefutation(const std::vector<Stair>& known,
                                    const std::vector<Stair>& stairs, Uint128 limit);

// The same for a staircase that is to hold every record below its frontier. Its own starts are
// known too, and so are their doubles, which take one step more.
std::optional<Stair> RefuteStaircase(const std::vector<Stair>& known, const Staircase& assumed);

// A known start that the records which the search assumes leave out.
std::optional<Stair> RefuteAssumption(const Ledger& ledger, const RangeSearch& search);

class Certainty {
 public:
  Certainty(const Ledger& ledger, const RangeSearch& search);

  // The ledger's known starts, in the search's steps.
  const std::vector<Stair>& known() const { return known_; }
  // A known start that the assumed records, or those of the verified range, leave out.
  const std::optional<Stair>& refutation() const { return refutation_; }
  // The records are known below this, by the basis and then by other searches. At most the start.
  Uint128 accounted_below() const { return accounted_below_; }

  // Whether a known smaller start keeps the finding out of the answer.
  bool IsBeaten(const Stair& finding) const;
  // What a finding at n waits for, as v1::Record has it, or null if it is certain.
  const char* Awaits(Uint128 n) const;

 private:
  const RangeSearch& search_;
  std::vector<Stair> known_;
  Uint128 searched_to_;
  Uint128 verified_to_;
  std::optional<Uint128> unresolved_;
  std::optional<Stair> refutation_;
  Uint128 accounted_below_;
  bool basis_is_verified_;
};

}  // namespace hailstone::collatz
