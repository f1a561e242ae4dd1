// Self-enrolled owners who mean harm. They compute in no time, so only the coordinator's rules hold
// them back. A few at the front call all the time, and the next steps in for one that is caught;
// the rest call in turn.
#pragma once

#include <deque>
#include <set>

#include "tests/model/model_device.h"
#include "tests/model/rig.h"

namespace hailstone {

enum class Tactic {
  kCollude,   // All leave out the same starts: every hit, and a lease's first witness.
  kSkip,      // A tenth of the tasks, or all.
  kForge,     // A record or a witness.
  kHoard,     // Holds as many large leases as it may, and renews them.
  kFragment,  // Does one task of each lease, and hands the rest back.
  kSpoil,     // Does a large lease right but for the end, so that most of its audit is for nothing.
  kRetract,   // Does a large lease right, and takes it back while it is audited.
};

class Crowd {
 public:
  // The owners take the tactics in turn. If they earn trust first, each is honest until it is past
  // probation.
  Crowd(Rig& rig, ModelDevice& device, int size, const std::vector<Tactic>& tactics,
        bool earns_trust_first, uint64_t seed);

  void ActForASecond();

  int64_t leases() const { return leases_; }
  int64_t misdeeds() const { return misdeeds_; }
  // The ids of those that were reported with something false or missing.
  const std::set<std::string>& false_leases() const { return false_leases_; }

 private:
  struct Rogue {
    Member member;
    Tactic tactic = Tactic::kSkip;
    bool wants_large_leases = false;
    bool gets_large_leases = false;
    bool caught = false;
    std::vector<v1::Lease> held = {};
    std::optional<v1::Lease> to_retract = {};
    int64_t next_move = 0;  // When it lets go of the former, or retracts the latter.
  };

  void Act(Rogue& rogue);
  void Misbehave(Rogue& rogue, const v1::Lease& lease);
  v1::Progress Falsified(const v1::Lease& lease, Tactic tactic);
  // Claims the rate that earns a lease of `next_tasks`.
  void Report(const Rogue& rogue, const v1::Lease& lease, v1::Progress progress, double next_tasks);

  Rig& rig_;
  ModelDevice& device_;
  const bool earns_trust_first_;
  std::mt19937_64 random_;
  std::deque<Rogue> rogues_;  // Those not yet caught.
  size_t turn_ = 0;
  int64_t now_ = 0;
  int64_t next_call_ = 0;
  int64_t leases_ = 0;
  int64_t misdeeds_ = 0;
  std::set<std::string> false_leases_;
};

}  // namespace hailstone
