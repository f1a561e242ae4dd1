#include "server/benchmark/planner.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "common/benchmark/job.h"
#include "common/limits.h"
#include "server/benchmark/verdicts.h"
#include "server/campaigns.h"
#include "server/fleet.h"
#include "server/scheduling/spans.h"

namespace hailstone::benchmark {
namespace {

constexpr int kMaxRunsPerJob = 64;
constexpr int64_t kAheadOfSearches = 1;

bool IsMeantFor(const v1::BenchmarkJob& job, const std::string& kind, const WorkerRow& worker) {
  const std::string filter = absl::AsciiStrToLower(job.device_filter());
  return worker.Does(kind) && !worker.quarantined &&
         std::ranges::any_of(std::initializer_list<std::string>{worker.model, worker.vendor,
                                                                worker.name, worker.owner_name},
                             [&](const std::string& name) {
                               return absl::StrContains(absl::AsciiStrToLower(name), filter);
                             });
}

class RunPlanner final : public Planner {
 public:
  explicit RunPlanner(Context& context) : context_(context) {}

  int64_t Submit(const v1::SubmitRequest& request) override {
    const v1::BenchmarkJob& job = request.job().benchmark();
    return campaigns::Create(context_, request, KindOf(job.runs(0)), kAheadOfSearches,
                             job.runs_size());
  }

  void Extend(const CampaignRow& /*campaign*/, const std::string& /*to*/) override {
    throw Failure(absl::InvalidArgumentError("only a Collatz campaign can be extended"));
  }

  bool OpenBlock(const CampaignRow& campaign, const WorkerRow& worker) override {
    const v1::BenchmarkJob job = JobOf(campaign);
    const int run = RunsOf(campaign, worker.id).planned;
    if (run == job.runs_size() || !IsMeantFor(job, campaign.kind, worker)) return false;
    BlockRow block;
    block.campaign = campaign.id;
    block.position = run;
    block.for_worker = worker.id;
    block.tasks = {0, 1};
    context_.db.Run("INSERT INTO benchmark_runs (block, asked, verdict) VALUES (?, ?, 'running')",
                    {spans::AddBlock(context_, block), Blob{job.runs(run).SerializeAsString()}});
    return true;
  }

  bool IsWaitingFor(const CampaignRow& campaign, const WorkerRow& worker) override {
    return Awaits(JobOf(campaign), campaign, worker.id);
  }

  // It waits for every live device that matches, and for at least one.
  bool IsComplete(const CampaignRow& campaign) override {
    if (campaign.state == "done") return true;
    const v1::BenchmarkJob job = JobOf(campaign);
    return context_.db.Exists(
               "SELECT 1 FROM blocks WHERE campaign = ? GROUP BY for_worker "
               "HAVING sum(tasks_unreported = 0) = ?",
               {campaign.id, job.runs_size()}) &&
           std::ranges::none_of(fleet::LiveWorkers(context_),
                                [&](int64_t worker) { return Awaits(job, campaign, worker); });
  }

  uint32_t WriteOrder(const BlockRow& block, TaskRange /*tasks*/, v1::Lease& lease) override {
    *lease.mutable_benchmark() = AskedIn(context_.db, block.id);
    return 0;
  }

  Assessment Accept(const LeaseRow& lease, const v1::Progress& progress) override {
    const bool finishes = progress.end_task() > progress.first_task();
    if (!finishes || spans::At(context_, lease.block, 0).done()) return {};
    return judge_.Assess(context_.db, lease, progress.benchmark());
  }

  bool SettleRefusal(const LeaseRow& lease) override {
    context_.db.Run(
        "UPDATE benchmark_runs SET lease = ?, verdict = 'declined', description = ? "
        "WHERE block = ? AND lease IS NULL",
        {lease.id, benchmark::Describe(AskedIn(context_.db, lease.block)), lease.block});
    return true;
  }

  void Describe(const CampaignRow& campaign, v1::Campaign& description) override {
    Cursor row = context_.db.Query(
        "SELECT total(tasks_unreported = 0), max(count(DISTINCT for_worker), 1) FROM blocks "
        "WHERE campaign = ?",
        {campaign.id});
    description.set_work_done(row.Expect().Real());
    description.set_work_total(row.Real() * description.work_total());
  }

  void Describe(const LeaseRow& lease, v1::Result& description) override {
    Cursor row = context_.db.Query(
        "SELECT verdict, result FROM benchmark_runs WHERE block = ? AND lease = ?",
        {lease.block, lease.id});
    description.set_verdict(lease.active() ? "running" : "void");
    if (row.Next()) {
      description.set_verdict(row.Text());
      *description.mutable_benchmark() = row.Parsed<v1::BenchmarkResult>();
    }
    if (!description.benchmark().has_ran()) {
      *description.mutable_benchmark()->mutable_ran() = AskedIn(context_.db, lease.block);
    }
  }

 private:
  struct Runs {
    int planned = 0;
    int finished = 0;
  };

  v1::BenchmarkJob JobOf(const CampaignRow& campaign) {
    return campaigns::LoadJob(context_, campaign.id).benchmark();
  }

  Runs RunsOf(const CampaignRow& campaign, int64_t worker) {
    Cursor row = context_.db.Query(
        "SELECT count(*), total(tasks_unreported = 0) FROM blocks WHERE campaign = ? AND "
        "for_worker = ?",
        {campaign.id, worker});
    return {static_cast<int>(row.Expect().Int()), static_cast<int>(row.Int())};
  }

  bool Awaits(const v1::BenchmarkJob& job, const CampaignRow& campaign, int64_t worker) {
    if (RunsOf(campaign, worker).finished == job.runs_size()) return false;
    const WorkerRow row = fleet::Load(context_, worker);
    return !row.focused && IsMeantFor(job, campaign.kind, row);
  }

  Context& context_;
  Judge judge_;
};

}  // namespace

absl::Status ValidateJob(const v1::BenchmarkJob& job) {
  if (job.runs().empty() || job.runs_size() > kMaxRunsPerJob) {
    return absl::InvalidArgumentError(
        absl::StrFormat("a benchmark job holds 1 to %d runs", kMaxRunsPerJob));
  }
  if (job.device_filter().size() > kMaxNameBytes) {
    return absl::InvalidArgumentError(
        absl::StrFormat("the device filter is longer than the limit of %d bytes", kMaxNameBytes));
  }
  for (const v1::Benchmark& run : job.runs()) {
    RETURN_IF_ERROR(Validate(run));
    if (KindOf(run) != KindOf(job.runs(0))) {
      return absl::InvalidArgumentError("a benchmark job's runs must be of one kind");
    }
  }
  return absl::OkStatus();
}

std::unique_ptr<Planner> MakePlanner(Context& context) {
  return std::make_unique<RunPlanner>(context);
}

}  // namespace hailstone::benchmark
