// A Collatz campaign: its question, how far it has come, and the records that it knows.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/collatz/plan.h"
#include "hailstone/v1/collatz.pb.h"
#include "server/ledger/database.h"

namespace hailstone::collatz {

// Coverage answers its own question and no other.
struct Question {
  Steps steps = Steps::kStandard;
  Engine engine = Engine::kBounded;
  std::optional<int64_t> min_delay;
  std::optional<v1::TaskSelection> selection;
  Uint128 lo = 1;
  Uint128 hi = kStartLimit;

  bool IsListing() const { return min_delay.has_value(); }
};

// Where the records below a campaign's start come from.
struct Basis {
  std::string source = "none";
  Uint128 frontier = 1;
  int64_t campaign = 0;
  v1::Staircase published = {};
};

struct Search {
  int64_t id = 0;
  Question question;
  Uint128 planned_to = 1;
  Basis basis;

  bool HasGap() const { return basis.frontier < question.lo; }
};

const char* NameOf(Steps steps);
const char* NameOf(Engine engine);

Search LoadSearch(Database& db, int64_t campaign);
Uint128 SearchedTo(Database& db, const Search& search);
Uint128 VerifiedTo(Database& db, const Search& search);

// The basis and the campaign's own hits below `limit`, less those that a smaller one matches.
std::vector<Stair> KnownStairs(Database& db, const Search& search, Uint128 limit);

// Returns whether the hit beats every smaller one of the campaign.
bool AddStair(Database& db, int64_t campaign, const Stair& hit);
void DropStairsBeatenBy(Database& db, int64_t campaign, const Stair& hit);

}  // namespace hailstone::collatz
