// All that the coordinator knows about a family of jobs. Leasing and trust go through this
// interface and never ask which family it is.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hailstone/v1/operator.pb.h"
#include "server/core/context.h"

namespace hailstone {

// Why a report cannot be taken.
struct Objection {
  enum Kind {
    kFalsehood,   // It states something provably false.
    kImpossible,  // The tasks cannot come to so little, as when a device has stopped computing.
  };

  Kind kind = kFalsehood;
  std::string reason;
};

// A wrong answer that costs no coverage.
struct Strike {
  StandingId standing;
  std::string reason;
};

// What a report shows about earlier ones, its own device's or others'.
struct Suspicions {
  std::vector<Strike> strikes = {};
  std::vector<LeaseId> suspects = {};  // They may have left out something that it found.
};

struct Examination {
  std::optional<Objection> objection = {};
  // Stores the findings, if there is no objection. It is quick, and may run on another thread.
  std::function<Suspicions(Context&, const LeaseRow&)> store = {};
};

// How many starts a lease should have counted at the least, on average, and how many it did.
struct CountEvidence {
  double expected = 0;
  double seen = 0;
  // Far below the mean. Where paths merge that can be honest, so it calls for an audit and no more.
  bool doubtful = false;
};

// It has no state, so every thread shares one.
class Planner {
 public:
  virtual ~Planner() = default;

  // Starts a campaign for a valid request, or finds one to reuse.
  virtual CampaignId Submit(Context& context, const v1::SubmitRequest& request) const = 0;
  virtual void Extend(Context& context, const CampaignRow& campaign,
                      const std::string& to) const = 0;

  // Adds a block that `worker` may do. False if there is none now.
  virtual bool OpenBlock(Context& context, const CampaignRow& campaign,
                         const WorkerRow& worker) const = 0;
  // Whether the block is a search's and lists witnesses, as an unapproved owner's work must, and
  // whether a further block of the campaign might be.
  virtual bool SuitsNewcomers(const Ledger& /*ledger*/, BlockId /*block*/) const { return false; }
  virtual bool MaySuitNewcomers(const Context& /*context*/, const CampaignRow& /*campaign*/) const {
    return false;
  }
  // Whether `worker` should give up work of a lower priority for this campaign.
  virtual bool IsWaitingFor(Context& context, const CampaignRow& campaign,
                            const WorkerRow& worker) const = 0;
  virtual bool IsComplete(Context& context, const CampaignRow& campaign) const = 0;

  // A running campaign may wait for chores too. Then Context::chore_bell is rung, and these are
  // called in turn: one to draw the conclusions of what is done, and one for more to do, or null.
  // A `brief` chore takes a fraction of a second, since another campaign may soon want its core.
  virtual bool WaitsForChores(const Ledger& /*ledger*/, const CampaignRow& /*campaign*/) const {
    return false;
  }
  virtual Suspicions Conclude(Context& /*context*/, const CampaignRow& /*campaign*/) const {
    return {};
  }
  virtual std::shared_ptr<Chore> TakeChore(Context& /*context*/, const CampaignRow& /*campaign*/,
                                           bool /*brief*/) const {
    return nullptr;
  }

  // How much work the slowest device does in a few seconds.
  virtual double FirstLeaseWork(Context& /*context*/, const BlockRow& /*block*/) const { return 0; }
  // For a block whose tasks count as no work.
  virtual double TasksPerLease(Context& /*context*/, const BlockRow& block,
                               const WorkerRow& /*worker*/) const {
    return static_cast<double>(block.tasks.size());
  }
  // Fills in the lease's order, and returns the step of its witnesses if it has any.
  virtual uint32_t WriteOrder(Context& context, const BlockRow& block, TaskRange tasks,
                              v1::Lease& lease) const = 0;

  // Recomputes the progress that continues `lease`, and writes nothing.
  virtual Examination Examine(Context& context, const LeaseRow& lease,
                              const v1::Progress& progress) const = 0;
  // True if a device's refusal settles the lease's tasks; otherwise they go to another device.
  virtual bool SettleRefusal(Context& /*context*/, const LeaseRow& /*lease*/) const {
    return false;
  }

  // The rest of the judging concerns only blocks that anyone may do.

  // Describes a finding of `finder` that `suspect` provably left out of the tasks both reported.
  virtual std::optional<std::string> FindOmission(Context& /*context*/, const LeaseRow& /*finder*/,
                                                  const LeaseRow& /*suspect*/) const {
    return std::nullopt;
  }
  // The same for what the coordinator knows, or can find by a spot check, without another attempt.
  virtual std::optional<std::string> FindKnownOmission(Context& /*context*/,
                                                       const LeaseRow& /*suspect*/) const {
    return std::nullopt;
  }
  virtual CountEvidence WeighCount(Context& /*context*/, const LeaseRow& /*lease*/) const {
    return {};
  }
  // Holds a lease that an earlier release accepted to today's checks. Says why it fails them.
  virtual std::optional<std::string> Review(Context& /*context*/, const LeaseRow& /*lease*/) const {
    return std::nullopt;
  }

  virtual void Describe(Context& context, const CampaignRow& campaign,
                        v1::Campaign& description) const = 0;
  virtual void Describe(Context& context, const LeaseRow& lease, v1::Result& description) const = 0;
};

}  // namespace hailstone
