// Enters an exported search as a new campaign, by having its attempts report again. So each meets
// the same examination and the same referee as a worker's lease, and every total follows as usual.
#pragma once

#include <map>
#include <string>
#include <tuple>

#include "server/import/evidence.h"

namespace hailstone::importing {

class Replay {
 public:
  // If `trusted`, what the evidence had verified needs no audit.
  Replay(Context& context, const ExportedEvidence& evidence, bool trusted)
      : context_(context), ledger_(context.ledger), evidence_(evidence), trusted_(trusted) {}

  // The search must have a block. Throws a Failure if anything is found against it.
  CampaignId Enter(const ExportedSearch& search);

 private:
  Basis BasisOf(const ExportedSearch& search) const;
  CampaignId AddCampaign(const ExportedSearch& search);
  WorkerRow WorkerOf(const ExportedAttempt& attempt);
  LeaseRow Report(const ExportedSearch& search, const ExportedBlock& source, const BlockRow& block,
                  const ExportedAttempt& attempt);
  void EnterBlock(const ExportedSearch& search, const ExportedBlock& source, const BlockRow& block);
  void RequireAudit(LeaseId id);
  void FileOtherHits(const ExportedSearch& search, CampaignId campaign);
  void PursueSuspects(const ExportedSearch& search);
  void Check(const ExportedSearch& search, CampaignId campaign) const;

  Context& context_;
  Ledger& ledger_;
  const ExportedEvidence& evidence_;
  const bool trusted_;
  // By owner, model, driver and version.
  std::map<std::tuple<std::string, std::string, std::string, std::string>, WorkerId> workers_;
  std::vector<LeaseId> suspects_;  // Of other campaigns, which may lack a start that this found.
};

}  // namespace hailstone::importing
