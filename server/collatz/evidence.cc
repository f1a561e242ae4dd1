#include "server/collatz/evidence.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_format.h"
#include "common/collatz/delay.h"
#include "common/limits.h"
#include "common/text.h"

namespace hailstone::collatz {
namespace {

// An unresolved start has no delays.
using Hits = std::map<Uint128, std::optional<Delays>>;

struct CheckedFindings {
  Hits hits;
  std::vector<Uint128> witnesses;
};

// T^k(residue), and the odd steps on the way.
std::pair<Uint128, uint32_t> ImageOf(Uint128 residue, uint32_t k) {
  uint32_t odd_steps = 0;
  for (uint32_t step = 0; step < k; ++step) {
    const bool odd = (residue & 1) != 0;
    residue = odd ? (3 * residue + 1) / 2 : residue / 2;
    odd_steps += odd ? 1 : 0;
  }
  return {residue, odd_steps};
}

// Whether the mod 9 rule or the deltaN rule tells an honest worker to pass over n.
bool IsSievedOut(const Plan& plan, Uint128 n) {
  if (plan.engine == Engine::kBounded) return plan.mod9 && HasSmallerAncestor(n);
  const uint32_t k = plan.geometry.k;
  if (n >> k == 0) return false;
  if (plan.mod9 && HasSmallerAncestor(n)) return true;
  const Uint128 residue = n & ((Uint128{1} << k) - 1);
  const auto image = ImageOf(residue, k);
  for (uint32_t m = 1; m <= plan.delta_n && m + 2 <= residue; ++m) {
    if (ImageOf(residue - m, k) == image) return true;
  }
  return false;
}

// A true hit that the plan's own rules pass over must not frame the worker who left it out. The
// bounded rules do that only under a staircase that is too low.
bool IsOwed(const FrozenPlan& frozen, Uint128 hit) {
  return !IsSievedOut(frozen.plan, hit) && (frozen.plan.engine == Engine::kExhaustive ||
                                            frozen.rules.IsAlive(hit, frozen.rules.LastStep()));
}

absl::Status Falsehood(const char* what, const std::string& n, const char* why) {
  return absl::InvalidArgumentError(
      absl::StrFormat("it reported the %s %s, %s", what, Quoted(n), why));
}

absl::StatusOr<CheckedFindings> CheckFindings(const FrozenPlan& frozen, const LeaseRow& lease,
                                              const v1::CollatzFindings& findings) {
  const Plan& plan = frozen.plan;
  const auto start_of = [&](const char* what,
                            const std::string& digits) -> absl::StatusOr<Uint128> {
    const std::optional<Uint128> n = FromDecimal(digits);
    if (n && IsAmong(plan, lease.remainder(), *n)) return *n;
    return Falsehood(what, digits, "which is not in the tasks");
  };
  CheckedFindings checked;
  for (const v1::Hit& hit : findings.hits()) {
    ASSIGN_OR_RETURN(const Uint128 n, start_of("hit", hit.n()));
    const std::optional<Delays> delays = DelaysOf(n, plan.step_budget);
    if (delays != Delays{hit.delay(), hit.shortcut_delay()} ||
        delays->In(plan.steps) < plan.min_delay) {
      return Falsehood("hit", hit.n(), "which has another delay or too small a one");
    }
    // A listing of chosen tasks must not depend on who volunteered more than was asked.
    if (plan.records_only || !IsSievedOut(plan, n)) checked.hits[n] = delays;
  }
  for (const std::string& digits : findings.unresolved()) {
    ASSIGN_OR_RETURN(const Uint128 n, start_of("unresolved start", digits));
    if (DelaysOf(n, plan.step_budget))
      return Falsehood("unresolved start", digits, "which reaches 1");
    checked.hits[n] = std::nullopt;
  }
  for (const std::string& digits : findings.witnesses()) {
    ASSIGN_OR_RETURN(const Uint128 n, start_of("witness", digits));
    if (!plan.lists_witnesses || !frozen.rules.IsAlive(n, lease.terms)) {
      return Falsehood("witness", digits, "which is none");
    }
    checked.witnesses.push_back(n);
  }
  return checked;
}

void StoreHit(Context& context, const Plan& plan, const LeaseRow& lease, Uint128 n,
              const std::optional<Delays>& delays) {
  const SqlValue null = std::nullopt;
  context.db.Run("INSERT OR IGNORE INTO hits VALUES (?, ?, ?, ?, ?, ?)",
                 {lease.campaign, n, lease.origin, delays ? delays->standard : null,
                  delays ? delays->shortcut : null, context.clock.wall_seconds()});
  if (!delays) return;
  const Stair stair{n, delays->In(plan.steps)};
  if (AddStair(context.db, lease.campaign, stair))
    ReviseBlocksAbove(context, lease.campaign, stair);
}

// Ascending.
std::vector<Uint128> WitnessesOf(Database& db, const Plan& plan, const LeaseRow& lease,
                                 TaskRange tasks) {
  std::vector<Uint128> witnesses;
  for (Cursor row = db.Query("SELECT n FROM witnesses WHERE lease = ? ORDER BY n", {lease.origin});
       row.Next();) {
    if (const Uint128 n = row.Wide(); IsAmong(plan, tasks, n)) witnesses.push_back(n);
  }
  return witnesses;
}

std::optional<Uint128> FindOmittedWitness(Database& db, const FrozenPlan& frozen,
                                          const LeaseRow& finder, const LeaseRow& suspect) {
  const TaskRange shared = finder.reported.Overlap(suspect.reported);
  const std::vector<Uint128> given = WitnessesOf(db, frozen.plan, suspect, shared);
  for (const Uint128 n : WitnessesOf(db, frozen.plan, finder, shared)) {
    if (!std::ranges::binary_search(given, n) && frozen.rules.IsAlive(n, suspect.terms)) return n;
  }
  return std::nullopt;
}

std::optional<Uint128> FindOmittedHit(Database& db, const FrozenPlan& frozen,
                                      const LeaseRow& finder, const LeaseRow& suspect) {
  const Plan& plan = frozen.plan;
  const TaskRange shared = finder.reported.Overlap(suspect.reported);
  // Both leases' hits, ascending, with the suspect's first where they share one.
  Cursor row = db.Query(
      "SELECT n, iif(?3, shortcut_delay, delay), lease = ?1 FROM hits INDEXED BY hits_by_lease "
      "WHERE lease IN (?1, ?2) AND delay IS NOT NULL ORDER BY n, 3 DESC",
      {suspect.origin, finder.origin, plan.steps == Steps::kShortcut});
  Uint128 last_given = 0;
  int64_t greatest_given = -1;
  while (row.Next()) {
    const Stair hit{row.Wide(), row.Uint32()};
    if (row.Bool()) {
      last_given = hit.n;
      greatest_given = std::max<int64_t>(greatest_given, hit.delay);
      continue;
    }
    const bool excused = hit.n == last_given || (plan.records_only && hit.delay <= greatest_given);
    if (!excused && IsAmong(plan, shared, hit.n) && IsOwed(frozen, hit.n)) return hit.n;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> TakeFindings(Context& context, const FrozenPlan& frozen,
                                        const LeaseRow& lease, const v1::Progress& progress) {
  const v1::CollatzFindings& findings = progress.collatz();
  if (std::cmp_greater(
          findings.hits_size() + findings.witnesses_size() + findings.unresolved_size(),
          kMaxFindingsPerReport)) {
    throw Failure(absl::InvalidArgumentError(absl::StrFormat(
        "a report holds more findings than the limit of %d", kMaxFindingsPerReport)));
  }
  if (frozen.plan.lists_witnesses && (progress.count() != 0 || progress.checksum() != 0)) {
    return "it reported a checksum where witnesses were asked for";
  }
  const absl::StatusOr<CheckedFindings> checked = CheckFindings(frozen, lease, findings);
  if (!checked.ok()) return std::string(checked.status().message());
  for (const auto& [n, delays] : checked->hits) StoreHit(context, frozen.plan, lease, n, delays);
  for (const Uint128 n : checked->witnesses) {
    context.db.Run("INSERT OR IGNORE INTO witnesses VALUES (?, ?)", {lease.origin, n});
  }
  return std::nullopt;
}

std::optional<std::string> FindOmittedStart(Database& db, const FrozenPlan& frozen,
                                            const LeaseRow& finder, const LeaseRow& suspect) {
  if (const auto n = FindOmittedHit(db, frozen, finder, suspect)) {
    return "it left out the hit " + ToDecimal(*n);
  }
  if (const auto n = FindOmittedWitness(db, frozen, finder, suspect)) {
    return "it left out the witness " + ToDecimal(*n);
  }
  return std::nullopt;
}

Planner::Evidence CountWitnesses(Database& db, const FrozenPlan& frozen, const LeaseRow& lease) {
  if (!frozen.plan.lists_witnesses) return {};
  const double numbers = static_cast<double>(frozen.plan.hi - frozen.plan.lo) *
                         static_cast<double>(lease.reported.size()) /
                         static_cast<double>(frozen.plan.geometry.TaskCount());
  return {numbers * frozen.rules.AliveShare(lease.terms),
          static_cast<double>(WitnessesOf(db, frozen.plan, lease, lease.reported).size())};
}

}  // namespace hailstone::collatz
