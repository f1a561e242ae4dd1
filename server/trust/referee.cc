#include "server/trust/referee.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"

namespace hailstone::referee {
namespace {

// Past probation, each confirmed lease multiplies the audit share by this.
constexpr double kTrustGain = 0.75;

// The shortfall is a CUSUM of (kExpectedShare · expected − seen) witnesses. An honest device's
// chance of reaching h from 0 is about e^(-h/10). With 100 a lease, one that drops a tenth of its
// work gains 5 a lease.
constexpr double kExpectedShare = 0.95;
constexpr double kShortfallToAudit = 40;
constexpr double kShortfallToAuditTrusted = 90;
constexpr double kShortfallToConvict = 260;
// Tasks that an enemy may have picked for their few witnesses raise it no further.
constexpr double kMostSteeredShortfall = 100;

constexpr int64_t kStrikesToConvict = 2;

constexpr char kContradictedByTrusted[] = "a trusted owner contradicts its checksum";

// The lease goes even if an audit agreed with it.
Ruling Condemn(const LeaseRow& lease, const std::string& reason) {
  return {Convict{lease.standing, reason}, Void{lease.id, reason}};
}

Shortfall ShortfallAfter(const AuditNeed& evidence) {
  const Shortfall& before = evidence.standing.shortfall;
  const CampaignId campaign = evidence.lease.campaign;
  // Two campaigns may search one range, and its bad luck must not count twice towards a conviction.
  const double carried = before.campaign == campaign
                             ? before.witnesses
                             : std::min(before.witnesses, kShortfallToAudit);
  const double after =
      std::fdim(carried + kExpectedShare * evidence.count.expected, evidence.count.seen);
  if (!evidence.may_be_steered) return {after, campaign};
  return {std::min(after, std::max(carried, kMostSteeredShortfall)), campaign};
}

// Confirmed work vouches for leases of its own size, so small ones buy no trust for large ones.
double AuditShare(const AuditNeed& evidence) {
  const StandingRow& standing = evidence.standing;
  auto confirmed = static_cast<double>(standing.confirmed_leases);
  if (evidence.work > 0) confirmed = std::min(confirmed, standing.confirmed_work / evidence.work);
  const double past_probation = confirmed + 1 - static_cast<double>(evidence.probation_leases);
  return std::max(*evidence.audit_percent / 100, std::pow(kTrustGain, past_probation));
}

bool DeservesAudit(const AuditNeed& evidence, const Shortfall& shortfall) {
  const double limit = evidence.standing.trusted ? kShortfallToAuditTrusted : kShortfallToAudit;
  const bool falls_short = shortfall.witnesses > limit || evidence.count.doubtful;
  if (evidence.audit_percent >= 100) return true;
  // A trusted owner on its own is not made to wait for an audit that nobody can do.
  if (evidence.standing.trusted) return falls_short && evidence.auditor_is_connected;
  if (!evidence.audit_percent || evidence.standing.stranger) return true;
  return falls_short || evidence.dice < AuditShare(evidence);
}

CountedSum SumOf(const Pieces& pieces) {
  CountedSum sum;
  for (const LeaseRow& piece : pieces) sum = sum + piece.sum;
  return sum;
}

bool IsOneDevice(const Pieces& pieces) {
  return std::ranges::all_of(
      pieces, [&](const LeaseRow& piece) { return piece.standing == pieces.front().standing; });
}

bool ShareAnOwner(const Pieces& pieces, const Pieces& others) {
  return std::ranges::find_first_of(pieces, others, {}, &LeaseRow::owner, &LeaseRow::owner) !=
         pieces.end();
}

bool HasStranger(const Pieces& pieces) {
  return std::ranges::any_of(pieces, &LeaseRow::by_stranger);
}

// `wrong` together gave a sum that two other computations contradict.
Ruling Outvote(const Pieces& wrong, const Pieces& right, const Pieces& seconder) {
  if (wrong.empty() || !IsOneDevice(wrong)) return {};
  const LeaseRow& first = wrong.front();
  const std::string reason = absl::StrFormat(
      "two other owners contradict its checksum for the tasks from %d in attempt %d",
      first.reported.first, first.id.value);
  Ruling ruling;
  // Any two idlers agree that there was nothing, and two strangers may be one person. So neither
  // majority convicts.
  if (SumOf(right).count != 0 && !(HasStranger(right) && HasStranger(seconder))) {
    ruling.emplace_back(Convict{first.standing, reason});
  } else if (first.by_stranger) {
    ruling.emplace_back(WithdrawApproval{first.owner, reason});
  }
  for (const LeaseRow& lease : wrong) ruling.emplace_back(Void{lease.id, reason});
  return ruling;
}

Ruling Confirm(const OpenAudit& evidence) {
  const LeaseRow& target = evidence.target;
  Ruling ruling = {SetAuditState{evidence.audit, AuditState::kAgreed},
                   MoveTasks{target.id, SpanState::kReported, SpanState::kConfirmed},
                   MoveTasks{target.id, SpanState::kVerified, SpanState::kConfirmed},
                   AddConfirmed{target.id, 1}, AddWeight{target.id}};
  for (const LeaseRow& piece : evidence.pieces) ruling.emplace_back(AddWeight{piece.id});
  // Two devices with one fault agree, so only another kind of device shows that it was bad luck.
  if (evidence.shortfall.witnesses > kShortfallToAudit && !evidence.auditor_is_alike) {
    ruling.emplace_back(SetShortfall{target.standing, {}});
  }
  for (const Pieces& pieces : evidence.disputed_before) {
    Append(ruling, Outvote(pieces, {target}, evidence.pieces));
  }
  if (!evidence.target_is_trusted && !evidence.auditors_are_trusted &&
      (target.by_stranger || HasStranger(evidence.pieces))) {
    ruling.emplace_back(ConsiderRecheck{target.id});
  }
  if (target.audit) ruling.emplace_back(HearSplitDispute{*target.audit});
  return ruling;
}

}  // namespace

Ruling Judge(const EndedLease& evidence) {
  const LeaseRow& lease = evidence.lease;
  if (lease.reported.empty() || evidence.block.superseded) return {};
  if (evidence.block.reserved_for) {
    return {MoveTasks{lease.id, SpanState::kReported, SpanState::kVerified}};
  }
  if (lease.uncleared) return {Void{lease.id, "it ended before its device's checks cleared it"}};
  // Its turn to be voided has not come yet.
  if (evidence.quarantined) return {Void{lease.id, "the device is quarantined"}};
  Ruling ruling = {HearOmission{lease.id}, HearComparisons{lease.id}, CreditTasks{lease.id},
                   HearAuditNeed{lease.id}};
  if (lease.audit) ruling.emplace_back(HearAudit{*lease.audit});
  return ruling;
}

Ruling Judge(const Omission& evidence) {
  return evidence.left_out ? Condemn(evidence.lease, *evidence.left_out) : Ruling{};
}

Ruling Judge(const TwoAttempts& evidence) {
  const auto& [lease, other, lease_left_out, other_left_out] = evidence;
  Ruling ruling;
  if (lease_left_out) Append(ruling, Condemn(lease, *lease_left_out));
  if (other_left_out) Append(ruling, Condemn(other, *other_left_out));
  // An audit's own sums are heard when all its pieces are in.
  const bool sums_clash = lease.reported == other.reported && lease.sum != other.sum;
  if (!ruling.empty() || !sums_clash || lease.audit || other.active()) return ruling;
  if (lease.is_recheck) return {Void{other.id, kContradictedByTrusted}};
  return {MoveTasks{other.id, SpanState::kVerified, SpanState::kReported}, StartAudit{other.id}};
}

Ruling Judge(const AuditNeed& evidence) {
  const LeaseRow& lease = evidence.lease;
  Ruling ruling;
  const Shortfall shortfall = ShortfallAfter(evidence);
  if (shortfall != evidence.standing.shortfall) {
    ruling.emplace_back(SetShortfall{lease.standing, shortfall});
  }
  if (shortfall.witnesses > kShortfallToConvict) {
    Append(ruling, Condemn(lease, "its leases have held far too few witnesses"));
  } else if (DeservesAudit(evidence, shortfall)) {
    ruling.emplace_back(StartAudit{lease.id});
  } else if (evidence.standing.trusted) {
    ruling.emplace_back(MoveTasks{lease.id, SpanState::kReported, SpanState::kVerified});
    ruling.emplace_back(AddWeight{lease.id});
  } else {
    ruling.emplace_back(Spare{lease.id});
  }
  return ruling;
}

// Witnesses were compared as each piece ended, so only the sums are left to settle.
Ruling Judge(const OpenAudit& evidence) {
  const LeaseRow& target = evidence.target;
  const Pieces& pieces = evidence.pieces;
  int64_t tasks = 0;
  for (const LeaseRow& piece : pieces) tasks += piece.reported.size();
  if (tasks < target.reported.size()) return {};
  const CountedSum sum = SumOf(pieces);
  if (sum == target.sum) {
    if (evidence.trusted_owner_disagreed && target.by_stranger && HasStranger(pieces)) {
      return {Void{target.id, kContradictedByTrusted}};
    }
    return Confirm(evidence);
  }

  Ruling ruling = {SetAuditState{evidence.audit, AuditState::kDisputed}};
  // One owner in both audits could have shifted both sums alike.
  const auto seconds_it = [&](const Pieces& earlier) {
    return SumOf(earlier) == sum && !ShareAnOwner(earlier, pieces);
  };
  const auto seconder = std::ranges::find_if(evidence.disputed_before, seconds_it);
  if (seconder != evidence.disputed_before.end()) {
    Append(ruling, Outvote({target}, pieces, *seconder));
  } else if (IsOneDevice(pieces)) {
    ruling.emplace_back(StartAudit{target.id});
  } else {
    for (const LeaseRow& piece : pieces) ruling.emplace_back(StartAudit{piece.id});
    ruling.emplace_back(HearSplitDispute{evidence.audit});
  }
  return ruling;
}

Ruling Judge(const SplitDispute& evidence) {
  if (evidence.audit.state != AuditState::kDisputed || evidence.target.voided() ||
      !evidence.each_piece_passed_an_audit) {
    return {};
  }
  // Whoever audited a stranger's piece is taken for a stranger too.
  return Outvote({evidence.target}, evidence.pieces, evidence.pieces);
}

// An audit is worth no more than its worst auditor.
Ruling Judge(const Withdrawal& evidence) {
  const LeaseRow& target = evidence.target;
  Ruling ruling;
  if (evidence.audit.state != AuditState::kCancelled) {
    ruling.emplace_back(SetAuditState{evidence.audit.id, AuditState::kCancelled});
  }
  if (target.voided()) return ruling;
  if (evidence.audit.state == AuditState::kAgreed) {
    ruling.emplace_back(AddConfirmed{target.id, -1});
    if (evidence.target_quarantined) {
      ruling.emplace_back(Void{target.id, evidence.reason});
      return ruling;
    }
    ruling.emplace_back(MoveTasks{target.id, SpanState::kConfirmed, SpanState::kReported});
  }
  ruling.emplace_back(StartAudit{target.id});
  return ruling;
}

// A trusted device that counts too little has broken, not lied. It was still working at some point
// of its last fruitful lease, which clears what came before that one.
Ruling Judge(const RejectedReport& evidence) {
  const bool broke = evidence.objection.kind == Objection::kImpossible && evidence.standing.trusted;
  return {Convict{evidence.standing.id, evidence.objection.reason,
                  broke ? evidence.last_fruitful : LeaseId{}}};
}

// The first puts the device back on probation.
Ruling Judge(const WrongAnswer& evidence) {
  Ruling ruling = {AddStrike{evidence.standing.id}};
  if (evidence.standing.strikes + 1 >= kStrikesToConvict) {
    ruling.emplace_back(Convict{evidence.standing.id, evidence.reason});
  }
  return ruling;
}

Ruling Judge(const Conviction& evidence) {
  const auto& [id, reason, doubted_from] = evidence.charge;
  const StandingRow& convicted = *std::ranges::find(evidence.standings, id, &StandingRow::id);
  if (convicted.doubted_from && *convicted.doubted_from <= doubted_from) return {};

  Ruling ruling;
  const bool is_new = !convicted.quarantine_reason;
  const bool takes_owner =
      is_new && (evidence.owner.stranger || evidence.owner.faults + 1 >= evidence.faults_per_owner);
  if (is_new) ruling.emplace_back(AddFault{evidence.owner.id, takes_owner, reason});
  if (evidence.owner.stranger) ruling.emplace_back(WithdrawApproval{evidence.owner.id, reason});
  // All are in quarantine before any lease is voided, since that may lead to more hearings.
  Ruling voids;
  for (const StandingRow& standing : evidence.standings) {
    // The same device under another driver.
    const bool is_same = standing.model == convicted.model;
    const LeaseId from = takes_owner ? LeaseId{} : doubted_from;
    if (standing.doubted_from && *standing.doubted_from <= from) continue;
    if (is_same) ruling.emplace_back(Quarantine{standing.id, reason, from});
    if (is_same || takes_owner) voids.emplace_back(VoidUnconfirmed{standing.id, from, reason});
  }
  Append(ruling, voids);
  return ruling;
}

}  // namespace hailstone::referee
