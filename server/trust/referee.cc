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
    if (!span.done() || span.lease == lease.id) continue;
    others.insert(span.lease);
    for (const int64_t audit : audits::OfTarget(context, span.lease, "agreed")) {
      for (const LeaseRow& auditor : audits::LeasesOf(context, audit)) others.insert(auditor.id);
    }
  }
  if (lease.audit != 0) others.insert(audits::TargetOf(context, lease.audit).id);
  return others;
}

// The lease goes even if an audit agreed with it.
void Condemn(Context& context, const LeaseRow& lease, const std::string& reason) {
  sanctions::Convict(context, lease.standing, reason);
  sanctions::Void(context, lease.id, reason);
}

void Compare(Context& context, const LeaseRow& lease, const LeaseRow& other) {
  Planner& planner = campaigns::PlannerOf(context, lease.campaign);
  const std::optional<std::string> ours = planner.FindOmission(other, lease);
  const std::optional<std::string> theirs = planner.FindOmission(lease, other);
  if (ours) Condemn(context, lease, *ours);
  if (theirs) Condemn(context, other, *theirs);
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

bool ShareAnOwner(const std::vector<LeaseRow>& round, const std::vector<LeaseRow>& other) {
  return std::ranges::find_first_of(round, other, {}, &LeaseRow::owner, &LeaseRow::owner) !=
         round.end();
}

// A disputed audit by several devices is right if each of its pieces has passed an audit.
void OutvoteIfPiecesHold(Context& context, int64_t audit) {
  const LeaseRow target = audits::TargetOf(context, audit);
  const std::vector<LeaseRow> round = audits::LeasesOf(context, audit);
  const auto passed = [&](const LeaseRow& lease) {
    return !audits::OfTarget(context, lease.id, "agreed").empty();
  };
  if (std::ranges::count(audits::OfTarget(context, target.id, "disputed"), audit) > 0 &&
      !target.voided() && std::ranges::all_of(round, passed)) {
    Outvote(context, {target}, TallyOf(round));
  }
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
  if (target.audit != 0) OutvoteIfPiecesHold(context, target.audit);
}

// Witnesses were compared as each piece ended, so only the tallies are left to settle.
void ConcludeIfComplete(Context& context, int64_t audit) {
  const LeaseRow target = audits::TargetOf(context, audit);
  const std::vector<LeaseRow> round = audits::LeasesOf(context, audit);

  int64_t tasks = 0;
  for (const LeaseRow& lease : round) tasks += lease.reported.size();
  if (tasks < target.reported.size()) return;

  const Tally tally = TallyOf(round);
  if (tally == target.tally) return Confirm(context, audit, target);
  const std::vector<int64_t> disputes = audits::OfTarget(context, target.id, "disputed");
  audits::SetState(context, audit, "disputed");
  // One owner in both rounds could have shifted both sums alike.
  if (std::ranges::any_of(disputes, [&](int64_t dispute) {
        const std::vector<LeaseRow> earlier = audits::LeasesOf(context, dispute);
        return TallyOf(earlier) == tally && !ShareAnOwner(earlier, round);
      })) {
    return Outvote(context, {target}, tally);
  }
  if (IsOneDevice(round)) return audits::Start(context, target);
  // A sum does not say which of several devices erred, so each one's piece is audited instead.
  for (const LeaseRow& lease : round) audits::Start(context, lease);
  OutvoteIfPiecesHold(context, audit);
}

}  // namespace

void Close(Context& context, int64_t lease, const std::string& note) {
  const LeaseRow row = leases::Load(context, lease);
  if (!row.active()) return;
  leases::Release(context, row, note);
  const BlockRow block = spans::LoadBlock(context, row.block);
  if (row.reported.empty() || block.superseded) return;
  // Its turn to be voided has not come yet.
  if (fleet::DescribeStanding(context, row.standing).quarantined() && block.for_worker == 0)
    return sanctions::Void(context, lease, "the device is quarantined");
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
