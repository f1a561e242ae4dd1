// All that the coordinator knows about a family of jobs. Leasing and trust go through this
// interface and never ask which family it is.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hailstone/v1/operator.pb.h"
#include "server/rows.h"

namespace hailstone {

struct Strike {
  int64_t standing = 0;
  std::string reason;
};

struct Assessment {
  // Set if the report states something provably false. Nothing of it was stored.
  std::optional<std::string> falsehood = {};
  // Wrong answers, this device's or others', that the report has exposed.
  std::vector<Strike> strikes = {};
};

class Planner {
 public:
  virtual ~Planner() = default;

  // Starts a campaign for a valid request, or finds one to reuse, and returns its id.
  virtual int64_t Submit(const v1::SubmitRequest& request) = 0;
  virtual void Extend(const CampaignRow& campaign, const std::string& to) = 0;

  // Adds a block that `worker` may do. False if there is none now.
  virtual bool OpenBlock(const CampaignRow& campaign, const WorkerRow& worker) = 0;
  // Whether `worker` should give up work of a lower priority for this campaign.
  virtual bool IsWaitingFor(const CampaignRow& /*campaign*/, const WorkerRow& /*worker*/) {
    return false;
  }
  virtual bool IsComplete(const CampaignRow& campaign) = 0;

  // How much work the slowest device does in a few seconds.
  virtual double FirstLeaseWork(const BlockRow& /*block*/) { return 0; }
  // Fills in the lease's order, and returns the terms to keep with it.
  virtual uint32_t WriteOrder(const BlockRow& block, TaskRange tasks, v1::Lease& lease) = 0;

  // Checks a report's findings and stores them.
  virtual Assessment Accept(const LeaseRow& lease, const v1::Progress& progress) = 0;
  // True if a device's refusal settles the lease's tasks; otherwise they go to another device.
  virtual bool SettleRefusal(const LeaseRow& /*lease*/) { return false; }

  // Describes a finding of `finder` that `suspect` provably left out of the tasks both reported.
  virtual std::optional<std::string> FindOmission(const LeaseRow& /*finder*/,
                                                  const LeaseRow& /*suspect*/) {
    return std::nullopt;
  }
  struct Evidence {
    double expected = 0;
    double seen = 0;
  };
  // How many witnesses the lease's reported tasks should hold, and how many it gave.
  virtual Evidence WeighEvidence(const LeaseRow& /*lease*/) { return {}; }

  virtual void Describe(const CampaignRow& campaign, v1::Campaign& description) = 0;
  virtual void Describe(const LeaseRow& lease, v1::Result& description) = 0;
};

}  // namespace hailstone
