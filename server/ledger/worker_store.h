// The tables `workers` and `declines`. A worker is one device of one process.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hailstone/v1/operator.pb.h"
#include "server/ledger/campaign_store.h"
#include "server/ledger/clock_store.h"

namespace hailstone {

// How fast a worker was on the campaign that it last reported on.
struct Pace {
  std::optional<CampaignId> campaign;
  double rate = 0;
  double proven_work = 0;  // The most that it has reported in one lease.
};

struct WorkerRow {
  WorkerId id;
  OwnerId owner;
  StandingId standing;
  std::string name;
  std::string kinds;           // ",collatz,remap,"
  uint32_t rule_versions = 0;  // A bit for each.
  int64_t seen_at = 0;
  std::optional<int64_t> seen_ms;  // Nothing once it has left.
  bool focused = false;            // It asks for one campaign only.
  Pace pace;
  std::string model;
  std::string vendor;
  std::string owner_name;
  bool quarantined = false;

  bool Knows(const std::string& kind) const {
    return kinds.find("," + kind + ",") != std::string::npos;
  }
  bool KnowsRules(uint32_t version) const { return (rule_versions >> version & 1) != 0; }
  bool CanDo(const CampaignRow& campaign) const {
    return Knows(campaign.kind) && KnowsRules(campaign.rule_version);
  }
};

class WorkerStore {
 public:
  explicit WorkerStore(Database& db) : db_(db) {}

  WorkerRow Load(WorkerId worker) const;
  std::optional<WorkerId> Find(OwnerId owner, const std::string& public_id) const;
  // What it said of its device and its program.
  v1::Worker LoadIntroduction(WorkerId worker) const;
  // Newest first. With a campaign, those that have had a lease of it.
  std::vector<WorkerId> Page(std::optional<WorkerId> below, std::optional<CampaignId> campaign,
                             size_t limit) const;

  std::vector<WorkerId> SeenSince(int64_t since_ms) const;
  int64_t CountSeenSince(int64_t since_ms) const;
  int64_t CountSeenSince(int64_t since_ms, OwnerId owner) const;
  struct Excluded {
    std::optional<OwnerId> owner = {};
    std::optional<OwnerId> another_owner = {};
    std::optional<std::string> vendor = {};
  };
  // Whether one of those that is not in quarantine, nor excluded, can do the campaign.
  bool AnySeenSince(int64_t since_ms, const CampaignRow& campaign, const Excluded& excluded) const;
  // Of those that hold a lease of the campaign, audits aside.
  double TotalRate(int64_t since_ms, CampaignId campaign) const;
  bool HasDeclined(WorkerId worker, CampaignId campaign) const;

  void Add(OwnerId owner, StandingId standing, const v1::HelloRequest& hello, LedgerTime now);
  void MarkSeen(WorkerId worker, LedgerTime now);
  void MarkGone(WorkerId worker);
  // Everyone's, if there is no owner.
  void MarkAllGone(std::optional<OwnerId> owner);
  void SetFocused(WorkerId worker, bool focused);
  void MarkEmployed(WorkerId worker);
  void SetPace(WorkerId worker, const Pace& pace);
  void AddDecline(WorkerId worker, CampaignId campaign);
  void ForgetDeclines(WorkerId worker);
  // Those that never had a lease, and were last heard before then by both clocks.
  void DeleteUnemployed(LedgerTime silent_since);

 private:
  Database& db_;
};

}  // namespace hailstone
