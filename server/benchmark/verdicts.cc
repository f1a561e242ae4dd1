#include "server/benchmark/verdicts.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "common/benchmark/job.h"

namespace hailstone::benchmark {
namespace {

// The vote on one question is among its latest answers only, which bounds its cost.
constexpr int kMaxVoters = 256;

struct Vote {
  int64_t block = 0;
  int64_t owner = 0;
  int64_t standing = 0;
  std::string verdict;
  v1::BenchmarkResult result;
};

// The votes that agree with each other, and the owners behind them.
struct Camp {
  std::vector<const Vote*> votes;
  std::set<int64_t> owners;
};

Strike StrikeFor(int64_t standing, const v1::BenchmarkResult& result) {
  return {standing,
          "it gave a wrong answer to " + KindOf(result.ran()) + " " + Describe(result.ran())};
}

// Largest first.
std::vector<Camp> CampsOf(const std::vector<Vote>& votes) {
  std::vector<Camp> camps;
  for (const Vote& vote : votes) {
    auto camp = std::ranges::find_if(camps, [&](const Camp& other) {
      return AnswersAgree(other.votes.front()->result, vote.result);
    });
    if (camp == camps.end()) camp = camps.emplace(camps.end());
    camp->votes.push_back(&vote);
    camp->owners.insert(vote.owner);
  }
  std::ranges::sort(camps, std::greater(), [](const Camp& camp) { return camp.owners.size(); });
  return camps;
}

const char* VerdictOn(const Camp& camp, const std::vector<Camp>& camps) {
  if (camps.size() == 1) return camp.votes.size() > 1 ? "agreed" : "unconfirmed";
  // Owners count, not devices: one owner can claim any number of those.
  if (camps[0].owners.size() == camps[1].owners.size()) return "disputed";
  return &camp == camps.data() ? "agreed" : "wrong";
}

std::vector<Strike> HoldVote(Database& db, const std::string& question) {
  std::vector<Vote> votes;
  for (Cursor row =
           db.Query("SELECT r.block, l.owner, l.standing, r.verdict, r.result "
                    "FROM benchmark_runs r JOIN leases l ON l.id = r.lease "
                    "WHERE r.question = ? AND r.verdict <> 'wrong' ORDER BY r.block DESC LIMIT ?",
                    {question, kMaxVoters});
       row.Next();) {
    votes.push_back(
        {row.Int(), row.Int(), row.Int(), row.Text(), row.Parsed<v1::BenchmarkResult>()});
  }
  const std::vector<Camp> camps = CampsOf(votes);
  std::vector<Strike> strikes;
  for (const Camp& camp : camps) {
    const std::string verdict = VerdictOn(camp, camps);
    for (const Vote* vote : camp.votes) {
      if (vote->verdict == verdict) continue;
      db.Run("UPDATE benchmark_runs SET verdict = ? WHERE block = ?", {verdict, vote->block});
      if (verdict == "wrong") strikes.push_back(StrikeFor(vote->standing, vote->result));
    }
  }
  return strikes;
}

bool HasPlausibleFigures(const v1::BenchmarkResult& result) {
  return std::ranges::all_of(
      std::initializer_list<double>{result.rate(), result.seconds(), result.fastest_seconds(),
                                    result.slowest_seconds(), result.build_seconds(),
                                    result.transfer_seconds()},
      [](double figure) { return std::isfinite(figure) && figure >= 0; });
}

}  // namespace

v1::Benchmark AskedIn(Database& db, int64_t block) {
  return db.Query("SELECT asked FROM benchmark_runs WHERE block = ?", {block})
      .Expect()
      .Parsed<v1::Benchmark>();
}

Assessment Judge::Assess(Database& db, const LeaseRow& lease, const v1::BenchmarkResult& result) {
  if (!RanAsAsked(AskedIn(db, lease.block), result.ran()) || !HasPlausibleFigures(result)) {
    return {.falsehood =
                "it reported another benchmark than the one asked for, or impossible times"};
  }
  v1::BenchmarkResult kept = result;
  kept.DiscardUnknownFields();
  const std::string question = QuestionKey(kept.ran());
  if (!references_.contains(question)) references_[question] = CheapReference(kept.ran());
  const std::optional<v1::BenchmarkResult>& reference = references_[question];
  const bool wrong = !kept.verified() || (reference && !AnswersAgree(*reference, kept));
  const char* verdict = reference ? "correct" : "unconfirmed";

  db.Run(
      "UPDATE benchmark_runs SET lease = ?, verdict = ?, question = ?, description = ?, rate = ?, "
      "seconds = ?, result = ? WHERE block = ?",
      {lease.id, wrong ? "wrong" : verdict, question, Describe(kept.ran()), kept.rate(),
       kept.seconds(), Blob{kept.SerializeAsString()}, lease.block});
  if (wrong) return {.strikes = {StrikeFor(lease.standing, kept)}};
  if (reference) return {};
  return {.strikes = HoldVote(db, question)};
}

}  // namespace hailstone::benchmark
