#include "server/scheduling/offers.h"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "absl/strings/str_format.h"
#include "server/campaigns/campaigns.h"
#include "server/core/lease_length.h"
#include "server/fleet/workers.h"
#include "server/trust/draws.h"
#include "server/trust/rechecks.h"

namespace hailstone::offers {
namespace {

// An audit waits for a device of another vendor for so many short leases, or one long one.
constexpr int64_t kLeasesToWaitForVendor = 5;
// How far ahead an unapproved worker may have blocks planned: in all, and those with witnesses.
constexpr size_t kBlocksAheadForUnapproved = 64;
constexpr int kWitnessedBlocksAheadForUnapproved = 4;

// Whether work had better wait for some other connected worker than the one that asks.
class Alternatives {
 public:
  Alternatives(const Context& context, const CampaignRow& campaign, const WorkerRow& asker)
      : context_(context), campaign_(campaign), asker_(asker) {}

  // Tasks that an owner has just failed to finish go to another owner, if there is one; otherwise
  // taking and dropping them in turn would hold the frontier for ever.
  bool PrefersAnotherOwner(const Abandonment& abandonment,
                           std::optional<OwnerId> audited_owner = std::nullopt) {
    return abandonment.owner == asker_.owner && abandonment.avoided_until_ms > context_.now_ms() &&
           HasWorker({.owner = asker_.owner, .another_owner = audited_owner});
  }

  // Two cards with one driver fault would confirm each other.
  bool PrefersAnotherVendor(const AuditPiece& piece) {
    const int64_t patience_ms = std::max(kLeasesToWaitForVendor * context_.policy.lease_target_ms,
                                         LeaseLengthMs(context_, campaign_));
    return piece.audited_vendor == asker_.vendor &&
           context_.now_ms() - piece.queued_ms < patience_ms &&
           HasWorker({.owner = piece.audited_owner, .vendor = piece.audited_vendor});
  }

 private:
  bool HasWorker(const WorkerStore::Excluded& excluded) {
    const auto [entry, fresh] = answers_.try_emplace(excluded);
    if (fresh) entry->second = fleet::HasWorkerFor(context_, campaign_, excluded);
    return entry->second;
  }

  const Context& context_;
  const CampaignRow& campaign_;
  const WorkerRow& asker_;
  std::map<WorkerStore::Excluded, bool> answers_;
};

std::optional<Offer> FindOpenSpan(const Context& context, const CampaignRow& campaign,
                                  const WorkerRow& worker, const std::set<std::string>& held) {
  const CoverageStore& coverage = context.ledger.coverage;
  const auto is_free = [&](const OpenSpan& span) {
    return span.last_lease.empty() || !held.contains(span.last_lease);
  };
  std::optional<OpenSpan> span = coverage.FindOpen(campaign.id, worker.id, is_free);
  if (!span) {
    Alternatives alternatives(context, campaign, worker);
    span = coverage.FindOpen(campaign.id, std::nullopt, [&](const OpenSpan& shared) {
      return is_free(shared) && !alternatives.PrefersAnotherOwner(shared.abandonment);
    });
  }
  if (!span || context.IsBeyondFocus(span->position)) return std::nullopt;
  return Offer{span->block, span->position, span->tasks};
}

Offer OfferOf(const AuditPiece& piece) { return {piece.block, piece.position, piece.tasks, piece}; }

std::optional<Offer> OfferOfFirst(const std::vector<AuditPiece>& pieces) {
  return pieces.empty() ? std::nullopt : std::optional(OfferOf(pieces.front()));
}

// An approved owner is one more auditor, so the newcomer who is nearest to it goes first.
std::vector<AuditPiece> AuditsOfNewcomer(const Ledger& ledger, const CampaignRow& campaign,
                                         const WorkerRow& worker) {
  if (ledger.settings.Load().approve_after == 0) return {};
  return ledger.audits.OfNewcomer(campaign.id, worker.owner, /*drawn_too=*/worker.trusted);
}

// Owners whom the operator knows take each other's audits as they ask. If either side is a
// stranger, the second owner is drawn, but a trusted one may step in for a newcomer or a backlog.
std::optional<Offer> FindAudit(Context& context, const CampaignRow& campaign,
                               const WorkerRow& worker) {
  if (campaign.open_audits == 0) return std::nullopt;
  const Ledger& ledger = context.ledger;
  std::vector<AuditPiece> pieces = AuditsOfNewcomer(ledger, campaign, worker);
  for (const AuditPiece& piece : ledger.audits.QueuedFor(campaign.id, worker.owner)) {
    if (std::ranges::count(pieces, piece.id, &AuditPiece::id) == 0) pieces.push_back(piece);
  }
  Alternatives alternatives(context, campaign, worker);
  for (const AuditPiece& piece : pieces) {
    if (alternatives.PrefersAnotherOwner(piece.abandonment, piece.audited_owner)) continue;
    const OwnerRow audited = ledger.owners.Load(piece.audited_owner);
    const bool steps_in = worker.trusted && audited.unapproved;
    if (!audited.stranger && !worker.stranger) {
      if (!alternatives.PrefersAnotherVendor(piece)) return OfferOf(piece);
    } else if (!steps_in && draws::DrawFor(context, campaign, piece, worker.owner)) {
      if (auto offer = FindDrawn(ledger, campaign, worker)) return offer;
    } else if (worker.trusted) {
      return OfferOf(piece);
    }
  }
  return std::nullopt;
}

// Nobody else will do what its owner is drawn for. After that, a trusted device's newcomers come
// before its rechecks, and those before its other audits.
std::optional<Offer> FindRepetition(Context& context, const CampaignRow& campaign,
                                    const WorkerRow& worker) {
  const Ledger& ledger = context.ledger;
  if (auto offer = FindDrawn(ledger, campaign, worker)) return offer;
  std::optional<Offer> audit = FindAudit(context, campaign, worker);
  if (!worker.trusted || (audit && ledger.owners.Load(audit->audit->audited_owner).unapproved)) {
    return audit;
  }
  const std::optional<Recheck> recheck = rechecks::Next(context, campaign.id);
  if (!recheck) return audit;
  const BlockRow block = ledger.coverage.Load(ledger.leases.Load(recheck->lease).block);
  return Offer{block.id, block.position, recheck->tasks, std::nullopt, /*is_recheck=*/true};
}

std::optional<Offer> FindForApproved(Context& context, const CampaignRow& campaign,
                                     const WorkerRow& worker, const std::set<std::string>& held) {
  std::optional<Offer> again = FindRepetition(context, campaign, worker);
  if (campaign.state != CampaignState::kRunning) return again;
  const std::optional<Offer> span = FindOpenSpan(context, campaign, worker, held);
  if (span && again) {
    const bool span_is_lower =
        std::tie(span->position, span->tasks.first) < std::tie(again->position, again->tasks.first);
    return span_is_lower ? span : again;
  }
  if (span || again) return span ? span : again;
  if (!campaigns::PlannerOf(context, campaign).OpenBlock(context, campaign, worker)) {
    return std::nullopt;
  }
  return FindOpenSpan(context, campaign, worker, held);
}

// A block has many spans, and its plan is read once.
auto NewcomersTest(const Planner& planner, const Ledger& ledger) {
  return [&planner, &ledger, answers = std::map<BlockId, bool>()](BlockId block) mutable {
    const auto [entry, fresh] = answers.try_emplace(block);
    if (fresh) entry->second = planner.SuitsNewcomers(ledger, block);
    return entry->second;
  };
}

// No audits, and only searches with witnesses. Tasks that have been out before are left to an
// approved worker if there is one, or a crowd could hold them in turn for ever.
std::optional<Offer> FindForUnapproved(Context& context, const CampaignRow& campaign,
                                       const WorkerRow& worker, const std::set<std::string>& held) {
  const Ledger& ledger = context.ledger;
  const Planner& planner = campaigns::PlannerOf(context, campaign);
  if (campaign.state != CampaignState::kRunning || !planner.MaySuitNewcomers(context, campaign)) {
    return std::nullopt;
  }
  const bool only_fresh = fleet::HasWorkerFor(context, campaign);
  auto suits_newcomers = NewcomersTest(planner, ledger);
  const auto accepts = [&](const OpenSpan& span) {
    return (span.last_lease.empty() || (!only_fresh && !held.contains(span.last_lease))) &&
           suits_newcomers(span.block);
  };
  while (true) {
    if (const auto span = ledger.coverage.FindOpen(campaign.id, std::nullopt, accepts)) {
      return Offer{span->block, span->position, span->tasks};
    }
    const std::vector<BlockId> ahead =
        ledger.coverage.Unsearched(campaign.id, kBlocksAheadForUnapproved);
    if (ahead.size() == kBlocksAheadForUnapproved ||
        std::ranges::count_if(ahead, std::ref(suits_newcomers)) >=
            kWitnessedBlocksAheadForUnapproved ||
        !planner.OpenBlock(context, campaign, worker)) {
      return std::nullopt;
    }
  }
}

}  // namespace

std::optional<Offer> FindDrawn(const Ledger& ledger, const CampaignRow& campaign,
                               const WorkerRow& worker) {
  if (campaign.open_audits == 0 || worker.unapproved) return std::nullopt;
  return OfferOfFirst(ledger.audits.DrawnFor(campaign.id, worker.owner));
}

std::optional<Offer> Find(Context& context, const CampaignRow& campaign, const WorkerRow& worker,
                          const std::set<std::string>& held) {
  if (worker.unapproved) return FindForUnapproved(context, campaign, worker, held);
  std::optional<Offer> offer = FindForApproved(context, campaign, worker, held);
  if (offer || !worker.trusted) return offer;
  return OfferOfFirst(context.ledger.audits.DrawnForAnybody(campaign.id, worker.owner));
}

bool OpenTasksNeedApproval(const Context& context, const CampaignRow& campaign) {
  const Ledger& ledger = context.ledger;
  const Planner& planner = campaigns::PlannerOf(context, campaign);
  if (!planner.MaySuitNewcomers(context, campaign)) return true;
  auto suits_newcomers = NewcomersTest(planner, ledger);
  bool any_is_open = false;
  const auto is_suitable = [&](const OpenSpan& span) {
    any_is_open = true;
    return suits_newcomers(span.block);
  };
  return !ledger.coverage.FindOpen(campaign.id, std::nullopt, is_suitable) && any_is_open;
}

std::string WhyNoneForUnapproved(const Context& context, const CampaignRow& campaign) {
  const Ledger& ledger = context.ledger;
  const int64_t id = campaign.id.value;
  if (!campaigns::PlannerOf(context, campaign).MaySuitNewcomers(context, campaign)) {
    return absl::StrFormat("campaign %d carries no witnesses, so it is for approved owners", id);
  }
  if (OpenTasksNeedApproval(context, campaign)) {
    return absl::StrFormat(
        "the open tasks of campaign %d carry no witnesses or are its walk, so an approved owner "
        "must do them first",
        id);
  }
  if (ledger.coverage.FindOpen(campaign.id, std::nullopt, [](const OpenSpan&) { return true; })) {
    return absl::StrFormat(
        "the open tasks of campaign %d were left unfinished, so an approved owner gets them", id);
  }
  return absl::StrFormat("campaign %d has no task open at present", id);
}

bool MayInherit(const Context& context, const CampaignRow& campaign, const WorkerRow& worker) {
  const Ledger& ledger = context.ledger;
  if (worker.unapproved) {
    return campaign.state == CampaignState::kRunning &&
           campaigns::PlannerOf(context, campaign).MaySuitNewcomers(context, campaign) &&
           fleet::HasWorkerFor(context, campaign);
  }
  const std::optional<BlockRow> unsearched = ledger.coverage.LowestUnsearched(campaign.id);
  return (unsearched && !unsearched->reserved_for &&
          !context.IsBeyondFocus(unsearched->position)) ||
         ledger.leases.AnyUncleared(campaign.id) ||
         ledger.audits.AnyUnderWayFor(campaign.id, worker.owner) ||
         !ledger.audits.QueuedFor(campaign.id, worker.owner).empty() ||
         !ledger.audits.DrawnForAnybody(campaign.id, worker.owner).empty();
}

}  // namespace hailstone::offers
