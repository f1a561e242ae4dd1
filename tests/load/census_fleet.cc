// Usage: census_fleet HOURS
//
// 100 cards, one of them trusted, do `submit collatz --from 46.5e18` on the real coordinator, in
// simulated time. Each is as fast as the yardstick. The coordinator's calls and chores take the
// time that they really do, on one core each, and a card waits for its call's answer.
//
// Nothing less than those cards could do the work. So they report the counts that are expected, and
// the known roots, and the coordinator asks for no witnesses. The known starts that a walk would
// find are put in the ledger directly.

#include <cstdio>
#include <ctime>
#include <queue>

#include "common/census/walk_plan.h"
#include "common/collatz/codec.h"
#include "common/collatz/plan_cost.h"
#include "server/core/context.h"
#include "tests/model/model_device.h"
#include "tests/model/rig.h"

namespace hailstone::collatz {
namespace {

constexpr int kCards = 100;
constexpr int kOwners = 20;

double CpuSeconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

// Gives the reports of leases, with the seconds that they take.
class Yardstick {
 public:
  v1::Progress Compute(const v1::Lease& lease) {
    return lease.has_walk() ? Walk(lease) : Search(lease);
  }

  std::vector<Stair> KnownStartsOf(const v1::WalkPlan& walk) const {
    const WalkPlan plan = Must(FromProto(walk));
    std::vector<Stair> starts = known_;
    std::erase_if(starts, [&](const Stair& start) {
      return start.n >=
             plan.sought_below[std::min<size_t>(start.delay, plan.sought_below.size() - 1)];
    });
    return starts;
  }

 private:
  struct Block {
    Plan plan;
    double rate = 0;
    std::vector<Uint128> roots = {};
  };

  static v1::Progress Walk(const v1::Lease& lease) {
    WalkFindings findings;
    findings.sum.count = static_cast<uint64_t>(lease.walk().task_forks()) * TasksOf(lease).size();
    v1::Progress progress = ProgressOf(findings, lease.first_task(), lease.end_task()).back();
    progress.mutable_timings()->set_working_seconds(static_cast<double>(findings.sum.count) /
                                                    kYardstickForksPerSecond);
    return progress;
  }

  v1::Progress Search(const v1::Lease& lease) {
    const auto [entry, is_new] = blocks_.try_emplace(lease.block_key());
    auto& [plan, rate, roots] = entry->second;
    if (is_new) {
      plan = Must(FromProto(lease.collatz().plan()));
      rate = YardstickRate(plan);
      const auto rules = RulesOf(plan);
      for (const auto& [n, delay] : known_) {
        const bool is_hit = n >= plan.lo && n < plan.hi && delay >= plan.min_delay;
        if (is_hit && rules->IsAlive(n, rules->LastStep())) roots.push_back(n);
      }
    }
    v1::Progress progress = plan.engine == Engine::kExhaustive
                                ? device_.Compute(lease, TasksOf(lease))
                                : ExpectedProgress(lease);
    for (const Uint128 n : roots) {
      if (!TasksOf(lease).Contains(static_cast<int64_t>(plan.geometry.TaskOf(n)))) continue;
      const Delays delays = DelaysOf(n, plan.step_budget).value();
      v1::Hit& hit = *progress.mutable_collatz()->add_hits();
      hit.set_n(ToDecimal(n));
      hit.set_delay(delays.standard);
      hit.set_shortcut_delay(delays.shortcut);
    }
    progress.mutable_timings()->set_working_seconds(
        static_cast<double>(plan.hi - plan.lo) * static_cast<double>(TasksOf(lease).size()) /
        static_cast<double>(plan.geometry.TaskCount()) / rate);
    return progress;
  }

  const std::vector<Stair> known_ = FindExamples(Steps::kStandard, kLongestStage, {}).Below();
  std::map<std::string, Block> blocks_;
  ModelDevice device_;
};

struct Card {
  Member member;
  std::optional<v1::ReportRequest> report = {};
};

class Fleet {
 public:
  Fleet() {
    for (int index = 0; index < kCards; ++index) {
      const std::string owner = index == 0 ? "trusted" : "owner" + std::to_string(index % kOwners);
      cards_.push_back({rig_.Join(owner, /*trusted=*/index == 0)});
      turns_.emplace(0, index);
    }
    v1::CollatzJob job;
    job.set_from("46500000000000000000");
    job.set_any_engine(true);
    v1::SubmitRequest request;
    *request.mutable_job()->mutable_collatz() = job;
    Must(rig_->Submit(request));
    turns_.emplace(0, kChoreCore);
  }

  void Run(double seconds) {
    for (end_ = seconds; turns_.top().first < end_;) {
      const auto [now, index] = turns_.top();
      turns_.pop();
      turns_.emplace(index == kChoreCore ? DoChore(now) : Serve(cards_[index], now), index);
    }
    const v1::CollatzProgress progress = rig_.Campaign().collatz();
    std::printf("the cards were busy for %.1f%% of the time, and walked for %.1f%%\n",
                100 * busy_ / (kCards * seconds), 100 * walked_ / (kCards * seconds));
    std::printf("the coordinator's cores were busy for %.0f s in all\n", coordinator_seconds_);
    std::printf("stage %u; verified to %.3g; %zu convictions\n", progress.stage().number(),
                std::stod(progress.verified_to()), rig_.Events("conviction").size());
  }

 private:
  static constexpr int kChoreCore = -1;

  // These two give the time of the next turn.
  double DoChore(double now) {
    const double began = CpuSeconds();
    Must(rig_->Tick());
    if (chore_) Must(rig_->FinishChore(*std::exchange(chore_, nullptr)));
    chore_ = Must(rig_->TakeChore());
    now = AwaitWriter(now, began);
    if (!chore_) return now + 10;
    const double run_from = CpuSeconds();
    chore_->Run({.stop = [] { return false; }, .share = [] { return false; }});
    coordinator_seconds_ += CpuSeconds() - run_from;
    return now + CpuSeconds() - run_from;
  }

  double Serve(Card& card, double now) {
    const double began = CpuSeconds();
    if (const auto report = std::exchange(card.report, std::nullopt)) {
      const v1::ReportResponse response = rig_.Send(card.member, *report);
      if (!response.reason().empty()) throw std::runtime_error(response.reason());
    }
    const v1::AcquireResponse response = rig_.Ask(card.member);
    now = AwaitWriter(now, began);
    if (!response.has_lease()) return now + response.retry_after_ms() / 1000.0;
    if (response.lease().has_walk() && response.lease().first_task() == 0) {
      Must(rig_->Change([&](Context& context) {
        const LeaseRow lease = context.ledger.leases.Find(response.lease().id()).value();
        context.ledger.censuses.AddStarts(lease.campaign,
                                          yardstick_.KnownStartsOf(response.lease().walk()));
      }));
    }
    card.report = ReportOf(response.lease(), 0, yardstick_.Compute(response.lease()));
    const double seconds = card.report->progress().timings().working_seconds();
    const double counted = std::min(seconds, std::fdim(end_, now));
    busy_ += counted;
    if (response.lease().has_walk()) walked_ += counted;
    return now + seconds;
  }

  double AwaitWriter(double now, double cpu_began) {
    const double seconds = CpuSeconds() - cpu_began;
    coordinator_seconds_ += seconds;
    return writer_free_at_ = std::max(now, writer_free_at_) + seconds;
  }

  using Turn = std::pair<double, int>;

  // The coordinator's clock stands still, so all calls come at one instant.
  Rig rig_{{.witness_limits = {.per_block = 0, .past = kStartLimit},
            .requests_per_second_per_owner = 1e9}};
  Yardstick yardstick_;
  std::vector<Card> cards_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
  std::shared_ptr<Chore> chore_;
  double end_ = 0;
  double writer_free_at_ = 0;
  double busy_ = 0;
  double walked_ = 0;
  double coordinator_seconds_ = 0;
};

}  // namespace
}  // namespace hailstone::collatz

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: census_fleet HOURS");
  hailstone::collatz::Fleet().Run(3600 * std::stod(argv[1]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
