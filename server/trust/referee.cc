#include "server/trust/referee.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/str_format.h"
#include "server/campaigns.h"
#include "server/fleet.h"
#include "server/scheduling/leases.h"
#include "server/scheduling/spans.h"
#include "server/trust/audits.h"
#include "server/trust/sanctions.h"

namespace hailstone::referee {
namespace {

// Past probation, each confirmed lease multiplies the audit share by this.
constexpr double kTrustGain = 0.75;

// The shortfall is a CUSUM of (kExpectedShare · expected − seen) witnesses. With 100 a lease, one
// empty lease raises the alarm, and so do about 18 that each lack a tenth.
constexpr double kExpectedShare = 0.95;
constexpr double kShortfallAlarm = 90;

bool RaisesShortfallAlarm(Context& context, const LeaseRow& lease) {
  const auto [expected, seen] = campaigns::PlannerOf(context, lease.campaign).WeighEvidence(lease);
  context.db.Run("UPDATE standings SET shortfall = max(shortfall + ?, 0) WHERE id = ?",
                 {kExpectedShare * expected - seen, lease.standing});
  return context.db.Run("UPDATE standings SET shortfall = 0 WHERE id = ? AND shortfall > ?",
                        {lease.standing, kShortfallAlarm}) > 0;
}

bool DeservesAudit(Context& context, const LeaseRow& lease) {
  const double floor = campaigns::Load(context, lease.campaign).audit_percent / 100;
  if (floor >= 1) return true;
  const v1::Standing standing = fleet::DescribeStanding(context, lease.standing);
  if (standing.trusted()) return false;
  const double past_probation = static_cast<double>(standing.confirmed_leases()) + 1 -
                                static_cast<double>(context.policy.probation_leases);
  return RaisesShortfallAlarm(context, lease) ||
         context.Chance(std::max(floor, std::pow(kTrustGain, past_probation)));
}

std::set<int64_t> OtherAttempts(Context& context, const LeaseRow& lease) {
  std::set<int64_t> others;
  for (const Span& span : spans::Within(context, lease.block, lease.reported)) {
    if (span.done() && span.lease != lease.id) others.insert(span.lease);
  }
  if (lease.audit != 0) others.insert(audits::TargetOf(context, lease.audit).id);
  return others;
}

void Compare(Context& context, const LeaseRow& lease, const LeaseRow& other) {
  Planner& planner = campaigns::PlannerOf(context, lease.campaign);
  const std::optional<std::string> ours = planner.FindOmission(other, lease);
  const std::optional<std::string> theirs = planner.FindOmission(lease, other);
  if (ours) sanctions::Convict(context, lease.standing, *ours);
  if (theirs) sanctions::Convict(context, other.standing, *theirs);
  const bool tallies_clash = lease.reported == other.reported && lease.tally != other.tally;
  if (!ours && !theirs && tallies_clash && lease.audit == 0 && !other.active()) {
    spans::Move(context, other, SpanState::kVerified, SpanState::kReported);
    audits::Start(context, other);
  }
}

Tally TallyOf(const std::vector<LeaseRow>& round) {
  Tally sum;
  for (const LeaseRow& lease : round) sum = sum + lease.tally;
  return sum;
}

bool IsOneDevice(const std::vector<LeaseRow>& round) {
  return std::ranges::all_of(
      round, [&](const LeaseRow& lease) { return lease.standing == round.front().standing; });
}

// `wrong` together gave a tally that two other computations contradict.
void Outvote(Context& context, const std::vector<LeaseRow>& wrong, Tally right) {
  if (wrong.empty() || !IsOneDevice(wrong)) return;
  const LeaseRow& first = wrong.front();
  const std::string reason = absl::StrFormat(
      "two other owners contradict its checksum for the tasks from %d in attempt %d",
      first.reported.first, first.id);
  // Any two idlers agree that there was nothing, so that majority convicts nobody.
  if (right.count != 0) sanctions::Convict(context, first.standing, reason);
  for (const LeaseRow& lease : wrong) sanctions::Void(context, lease.id, reason);
}

void Confirm(Context& context, int64_t audit, const LeaseRow& target) {
  audits::SetState(context, audit, "agreed");
  spans::Move(context, target, SpanState::kReported, SpanState::kConfirmed);
  spans::Move(context, target, SpanState::kVerified, SpanState::kConfirmed);
  context.db.Run("UPDATE standings SET confirmed_leases = confirmed_leases + 1 WHERE id = ?",
                 {target.standing});
  for (const int64_t dispute : audits::OfTarget(context, target.id, "disputed")) {
    Outvote(context, audits::LeasesOf(context, dispute), target.tally);
  }
}

// Witnesses were compared as each piece ended, so only the tallies are left to settle.
void ConcludeIfComplete(Context& context, int64_t audit) {
  const LeaseRow target = audits::TargetOf(context, audit);
  const std::vector<LeaseRow> round = audits::LeasesOf(context, audit);
  std::vector<TaskRange> pieces;
  int64_t tasks = 0;
  for (const LeaseRow& lease : round) {
    pieces.push_back(lease.reported);
    tasks += lease.reported.size();
  }
  if (tasks < target.reported.size()) return;

  const Tally tally = TallyOf(round);
  if (tally == target.tally) return Confirm(context, audit, target);
  const std::vector<int64_t> disputes = audits::OfTarget(context, target.id, "disputed");
  audits::SetState(context, audit, "disputed");
  if (std::ranges::any_of(disputes, [&](int64_t earlier) {
        return TallyOf(audits::LeasesOf(context, earlier)) == tally;
      })) {
    return Outvote(context, {target}, tally);
  }
  // The same pieces, so that each can go to an owner who has not computed it.
  audits::Start(context, target, pieces);
  // A sum does not say which of several devices erred, so each one's piece is audited too.
  if (IsOneDevice(round)) return;
  for (const LeaseRow& lease : round) audits::Start(context, lease);
}

}  // namespace

void Close(Context& context, int64_t lease, const std::string& note) {
  const LeaseRow row = leases::Load(context, lease);
  if (!row.active()) return;
  leases::Release(context, row, note);
  const BlockRow block = spans::LoadBlock(context, row.block);
  if (row.reported.empty() || block.superseded) return;
  if (block.for_worker != 0) {
    return spans::Move(context, row, SpanState::kReported, SpanState::kVerified);
  }

  for (const int64_t id : OtherAttempts(context, row)) {
    const LeaseRow other = leases::Load(context, id);
    if (!other.voided()) Compare(context, row, other);
    if (leases::Load(context, lease).voided()) return;
  }
  // Takes over what a convicted attempt has just lost.
  spans::Claim(context, block, row.reported, lease);
  if (spans::Holds(context, row, SpanState::kReported)) {
    if (DeservesAudit(context, row)) {
      audits::Start(context, row);
    } else {
      spans::Move(context, row, SpanState::kReported, SpanState::kVerified);
    }
  }
  if (audits::IsOpen(context, row.audit)) ConcludeIfComplete(context, row.audit);
}

}  // namespace hailstone::referee
